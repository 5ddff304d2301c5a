#include "base/input.h"
#include "memory_file.h"
#include "readers/fields.h"
#include "unit.h"

#include <stdio.h>

enum { LINE_COUNT = 30000 };

static int numbered_line_check(void *context, char *line, struct error *error)
{
    const struct input *input = context;
    char expected[32];
    snprintf(expected, sizeof expected, "%zu\xF0\x9F\x98\x80", input->line_number);
    return strcmp(line, expected) == 0 ? 0 : error_set(error, "expected %s", expected);
}

/* The lines cross many chunks, and so do the two halves of their last character. */
static void numbered_lines_check(const char *data, size_t size)
{
    struct input input;
    struct error error;
    CU_ASSERT(input_open(&input, memory_file(data, size), &error) == 0 &&
              input_read_lines(&input, numbered_line_check, &input, &error) == 0);
    CU_ASSERT_EQUAL(input.line_number, LINE_COUNT);
    input_close(&input);
}

TEST(lines_survive_chunk_borders_with_every_line_end)
{
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    char *text = xcalloc(LINE_COUNT, 16);
    for (size_t end = 0; end < 3; end++) {
        size_t size = 0;
        for (int i = 1; i <= LINE_COUNT; i++)
            size += (size_t)snprintf(text + size, 16, "%d\xF0\x9F\x98\x80%s", i, ends[end]);
        numbered_lines_check(text, size);
        numbered_lines_check(text, size - strlen(ends[end]));
    }
    free(text);
}

TEST(a_line_end_that_a_chunk_border_splits_counts_once)
{
    enum { BLANK_LINES = 100000 };
    char *text = xcalloc(BLANK_LINES + 1, 2), *end = stpcpy(text, "x");
    for (int i = 0; i < BLANK_LINES; i++)
        end = stpcpy(end, "\r\n");
    struct input input;
    struct error error;
    CU_ASSERT(input_open(&input, memory_file(text, strlen(text)), &error) == 0 &&
              input_skip_lines(&input, BLANK_LINES, &error) == 0);
    CU_ASSERT_EQUAL(input.line_number, BLANK_LINES);
    input_close(&input);
    free(text);
}

TEST(utf16_survives_chunk_borders_and_unpaired_surrogates)
{
    uint16_t *units = xcalloc(LINE_COUNT, 32), *end = units;
    *end++ = 0xFEFF;
    for (int i = 1; i <= LINE_COUNT; i++) {
        char digits[16];
        snprintf(digits, sizeof digits, "%d", i);
        for (const char *digit = digits; *digit; digit++)
            *end++ = (uint16_t)*digit;
        if (i % 100 == 0)
            *end++ = i % 200 ? 0xD800 : 0xDC00;
        *end++ = 0xD83D;
        *end++ = 0xDE00;
        *end++ = '\n';
    }
    numbered_lines_check((const char *)units, (size_t)(end - units) * sizeof *units);
    free(units);
}

static double number(const char *text, enum notation notation)
{
    double value;
    enum numeral numeral = field_number(slice_of(text), notation, &value);
    return numeral == NUMERAL_READ ? value : numeral == NUMERAL_AMBIGUOUS ? -1 : -2;
}

TEST(only_a_lone_mark_before_three_digits_needs_a_notation)
{
    ASSERT_NEAR(number("1.234", NOTATION_UNKNOWN), -1);
    ASSERT_NEAR(number("1.234", NOTATION_POINT), 1.234);
    ASSERT_NEAR(number("1.234", NOTATION_COMMA), 1234);
    ASSERT_NEAR(number("1,234", NOTATION_WHOLE), 1234);
    ASSERT_NEAR(number("1,234", NOTATION_FRACTION), 1.234);
    ASSERT_NEAR(number("0,234", NOTATION_UNKNOWN), 0.234);
    ASSERT_NEAR(number("1234,567", NOTATION_UNKNOWN), 1234.567);
    ASSERT_NEAR(number("1.234,567", NOTATION_POINT), 1234.567);
    ASSERT_NEAR(number("1.234.567", NOTATION_UNKNOWN), 1234567);
    ASSERT_NEAR(number("1'234.5", NOTATION_UNKNOWN), 1234.5);
    ASSERT_NEAR(number("1\u066C234\u066B5", NOTATION_UNKNOWN), 1234.5);
    ASSERT_NEAR(number("1,234E+05", NOTATION_WHOLE), 123400);
    ASSERT_NEAR(number("18446744073709551615", NOTATION_WHOLE), 0x1p64);
}

TEST(what_only_resembles_a_number_is_none)
{
    static const char *const texts[] = {"",     "-",    ".",     "1.2.3", "10.0.0.1",  "1,23,4",
                                        "12 5", "0x10", "1e999", "12abc", "2026-12-25"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        ASSERT_NEAR(number(texts[i], NOTATION_UNKNOWN), -2);
}
