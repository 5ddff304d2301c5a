#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "unit.h"

TEST(durations)
{
    static const struct {
        const char *text;
        int64_t ns; /* -1: refused */
    } cases[] = {
        {"100", 100000000},   {"1.5s", 1500000000},  {"7ns", 7},    {"2us", 2000},
        {"1m", 60000000000},  {"1h", 3600000000000}, {"", -1},      {"s", -1},
        {"-1s", -1},          {"1,5s", -1},          {"1.2.3", -1}, {"1 s", -1},
        {"99999999999h", -1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t ns = -1;
        struct error error;
        CU_ASSERT_EQUAL(duration_parse(cases[i].text, &ns, &error) < 0, cases[i].ns < 0);
        CU_ASSERT_EQUAL(ns, cases[i].ns);
    }
}

#define REPLACED "\xef\xbf\xbd"

TEST(broken_text_and_controls_become_visible)
{
    static const char *const cases[][2] = {
        {"µs \xf0\x9f\x98\x80", "µs \xf0\x9f\x98\x80"},
        {"\x1b[0m\n\xc2\x9b", "\\x1b[0m\\x0a\\x9b"},
        {"cut \xe2\x82", "cut " REPLACED REPLACED},
        {"\xc0\x80", REPLACED REPLACED},
        {"\xed\xa0\x80", REPLACED REPLACED REPLACED},
        {"\xf4\x8f\xbf\xbf", "\xf4\x8f\xbf\xbf"},
        {"\xf4\x90\x80\x80", REPLACED REPLACED REPLACED REPLACED},
        {"\xf8\x88\x80\x80\x80", REPLACED REPLACED REPLACED REPLACED REPLACED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *printable = text_to_printable(cases[i][0]);
        CU_ASSERT_STRING_EQUAL(printable, cases[i][1]);
        free(printable);
    }
}

TEST(widths_are_those_of_a_terminal)
{
    CU_ASSERT_EQUAL(text_width("µs"), 2);
    CU_ASSERT_EQUAL(text_width("e\u0301"), 1);
    CU_ASSERT_EQUAL(text_width("\uff76\u5927"), 3);
    CU_ASSERT_EQUAL(text_width("\n\xff"), 5);
    CU_ASSERT_EQUAL(text_width("a\U0010ffffb"), 3);
    CU_ASSERT_STRING_EQUAL(text_fit("a\u5927b", 2), "\u5927b");
    CU_ASSERT_STRING_EQUAL(text_fit("e\u0301b", 1), "b");
}
