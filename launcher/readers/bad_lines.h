/* Counts the lines that look like data but cannot be read. A zeroed one is empty. */
#pragma once

#include "base/alloc.h"

struct bad_lines {
    size_t count, first_line;
};

static inline void bad_lines_note(struct bad_lines *bad, size_t line_number)
{
    if (!bad->count++)
        bad->first_line = line_number;
}

/* The warning for a count above 0, which the caller frees. */
static inline char *bad_lines_describe(const struct bad_lines *bad)
{
    if (bad->count == 1)
        return xasprintf("line %zu could not be read and was skipped", bad->first_line);
    return xasprintf("%zu lines could not be read and were skipped, the first is line %zu",
                     bad->count, bad->first_line);
}
