#include "unit.h"

#include "memory_file.h"
#include "symbols/kernel_symbols.h"
#include "symbols/perf_map.h"

#include <stdio.h>
#include <string.h>

static bool named(const struct symbol_table *table, uint64_t address, const char *name)
{
    struct symbol *symbol = symbol_table_find(table, address);
    return symbol && name ? strcmp(symbol_shown(symbol), name) == 0 : !symbol && !name;
}

TEST(a_later_line_wins_only_where_it_lies)
{
    static const char text[] = "\xef\xbb\xbf"
                               "1000 100 large\r\n"
                               "\n"
                               "0X1010\t0x10  small (int, long) \n"
                               "10F0 20 user@host\n"
                               "2000 0 empty\n"
                               "3000 8 _ZN2ns1fEv";
    struct symbol_table table = {0};
    CU_ASSERT_EQUAL(perf_map_parse(&table, text, sizeof text - 1), 0);
    CU_ASSERT(named(&table, 0xfff, NULL) && named(&table, 0x1000, "large"));
    CU_ASSERT(named(&table, 0x101f, "small (int, long)") && named(&table, 0x1020, "large"));
    CU_ASSERT(named(&table, 0x10f0, "user@host") && named(&table, 0x1110, NULL));
    CU_ASSERT(named(&table, 0x2000, NULL) && named(&table, 0x3007, "ns::f()"));
    symbol_table_free(&table);
}

TEST(damaged_lines_are_counted_and_skipped)
{
    static const char text[] = "10 10\n10\n0x 0x x\n10 -1 x\nffffffffffffffff 2 wraps\n"
                               "10000000000000000 1 long\n10 10 n\0l\n20 10 good\n30 1";
    struct symbol_table table = {0};
    CU_ASSERT_EQUAL(perf_map_parse(&table, text, sizeof text - 1), 8);
    CU_ASSERT(named(&table, 0x10, NULL) && named(&table, 0x20, "good"));
    symbol_table_free(&table);
}

TEST(overlapping_ranges_agree_with_painting_them_in_turn)
{
    enum { SPACE = 4096, LINES = 600 };
    static char text[LINES * 32];
    static int painted[2 * SPACE];
    uint64_t seed = 1;
    size_t size = 0;
    for (int line = 1; line <= LINES; line++) {
        unsigned start = (unsigned)(unit_random(&seed) * SPACE);
        unsigned length = (unsigned)(unit_random(&seed) * (line % 50 ? 12 : 500));
        size += (size_t)snprintf(text + size, 32, "%x %x %d\n", start, length, line);
        for (unsigned at = start; at < start + length; at++)
            painted[at] = line;
    }
    struct symbol_table table = {0};
    perf_map_parse(&table, text, size);
    size_t wrong = 0;
    for (unsigned at = 0; at < 2 * SPACE; at++) {
        struct symbol *symbol = symbol_table_find(&table, at);
        wrong += (symbol ? strtol(symbol_shown(symbol), NULL, 10) : 0) != painted[at];
    }
    CU_ASSERT_EQUAL(wrong, 0);
    symbol_table_free(&table);
}

static struct kernel_symbols kernel_read(const char *text)
{
    struct kernel_symbols table = {0};
    kernel_symbols_read(&table, memory_file(text, strlen(text)));
    return table;
}

static bool kernel_named(const struct kernel_symbols *table, uint64_t address, const char *name,
                         uint64_t offset)
{
    uint64_t found_offset = 0;
    const char *found = kernel_symbols_find(table, address, &found_offset);
    return found && name ? strcmp(found, name) == 0 && found_offset == offset : !found && !name;
}

TEST(kernel_functions_end_at_the_next)
{
    struct kernel_symbols table =
        kernel_read("ffffffffc0000000 t probe\t[module]\nffffffff81000000 T startup\n"
                    "ffffffff81000000 T _text\nffffffff81000100 t helper\n"
                    "ffffffff82000000 D data\n");
    CU_ASSERT(kernel_named(&table, 0xffffffff80ffffff, NULL, 0));
    CU_ASSERT(kernel_named(&table, 0xffffffff810000ff, "startup", 0xff));
    CU_ASSERT(kernel_named(&table, 0xffffffff81000100, "helper", 0));
    CU_ASSERT(kernel_named(&table, 0xffffffff82000000, NULL, 0));
    CU_ASSERT(kernel_named(&table, 0xffffffffc0000010, "probe", 0x10));
    kernel_symbols_free(&table);
    table = kernel_read("0000000000000000 T _text\n0000000000000000 t helper\n");
    CU_ASSERT_EQUAL(table.symbols.count, 0);
}
