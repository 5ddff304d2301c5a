#include "unit.h"
#include "writers/text/number_format.h"

#include "base/array.h"

TEST(units_scale_to_four_digits)
{
    static const struct {
        double value;
        const char *unit, *text;
    } cases[] = {
        {0, "count", "0"},
        {2, "count", "2"},
        {2.00001, "count", "2.000"},
        {0.0123456, NULL, "0.01235"},
        {1e-7, "count", "1.00e-07"},
        {99999, "count", "99999"},
        {123456, "count", "123.5 k"},
        {999999, "count", "1.000 M"},
        {-2500000, "count", "-2.500 M"},
        {999.94, "ns", "999.9 ns"},
        {999.96, "ns", "1.000 µs"},
        {1234567, "ns", "1.235 ms"},
        {3600e9, "ns", "3600 s"},
        {4096, "bytes", "4 KiB"},
        {1.5, "Joules", "1.500 Joules"},
        {NAN, "ns", "-"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CU_ASSERT_STRING_EQUAL(figure_scaled(cases[i].value, cases[i].unit).text, cases[i].text);
}

TEST(a_small_share_is_not_shown_as_zero)
{
    CU_ASSERT_STRING_EQUAL(figure_percent(0).text, "0%");
    CU_ASSERT_STRING_EQUAL(figure_percent(0.00002).text, "0.002%");
    CU_ASSERT_STRING_EQUAL(figure_percent(0.1234).text, "12.3%");
    CU_ASSERT_STRING_EQUAL(figure_change(0.005).text, "+0.50%");
    CU_ASSERT_STRING_EQUAL(figure_change(-1).text, "-100%");
}

TEST(exact_numbers_are_short_and_read_back)
{
    CU_ASSERT_STRING_EQUAL(figure_exact(0.1).text, "0.1");
    CU_ASSERT_STRING_EQUAL(figure_exact(0x1p53).text, "9007199254740992");
    CU_ASSERT_STRING_EQUAL(figure_exact(NAN).text, "");
    uint64_t seed = 1;
    for (int i = 0; i < 10000; i++) {
        double value = ldexp(unit_random(&seed) - 0.5, i % 200 - 100);
        CU_ASSERT(strtod(figure_exact(value).text, NULL) == value);
    }
}
