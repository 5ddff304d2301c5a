#include "symbols/perf_map.h"

#include "base/input.h"
#include "base/slice.h"

#include <ctype.h>

/* The next line of text, without white space at either end. */
static struct slice line_take(struct slice *text)
{
    const char *newline = memchr(text->text, '\n', text->size), *end = slice_end(*text);
    struct slice line = slice_between(text->text, newline ? newline : end);
    *text = slice_between(newline ? newline + 1 : end, end);
    while (line.size && isspace((unsigned char)slice_end(line)[-1]))
        line.size--;
    return slice_trim(line);
}

/* A number and the blanks that must follow it. */
static bool hex_take(struct slice *line, uint64_t *value)
{
    bool prefixed = slice_starts_with(*line, "0x") || slice_starts_with(*line, "0X");
    const char *first = line->text + (prefixed ? 2 : 0), *at = first, *end = slice_end(*line);
    for (*value = 0; at < end && isxdigit((unsigned char)*at); at++) {
        if (*value >> 60)
            return false;
        *value = *value << 4 | (uint64_t)((*at & 0xf) + (*at > '9' ? 9 : 0));
    }
    *line = slice_trim(slice_between(at, end));
    return at > first && line->text > at;
}

static bool map_line_parse(struct symbol_table *table, struct slice line)
{
    struct symbol symbol = {.rank = (uint32_t)table->symbols.count};
    uint64_t size;
    if (line.size > INPUT_LINE_MAX_BYTES || !hex_take(&line, &symbol.start) ||
        !hex_take(&line, &size) || __builtin_add_overflow(symbol.start, size, &symbol.end) ||
        memchr(line.text, '\0', line.size))
        return false;
    symbol.name = line.text;
    symbol.length = (uint32_t)line.size;
    *array_push(&table->symbols) = symbol;
    return true;
}

size_t perf_map_parse(struct symbol_table *table, const char *text, size_t size)
{
    struct slice rest = {text, size};
    if (slice_starts_with(rest, "\uFEFF"))
        rest = slice_between(text + strlen("\uFEFF"), text + size);
    size_t skipped = 0;
    while (rest.size) {
        struct slice line = line_take(&rest);
        skipped += line.size && !map_line_parse(table, line);
    }
    symbol_table_seal(table);
    return skipped;
}
