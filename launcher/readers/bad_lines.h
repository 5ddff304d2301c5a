/* Lines that look like data but cannot be read. A zeroed count is empty. */
#pragma once

#include "base/array.h"

struct bad_lines {
    size_t lines, first_line;
};

static inline void bad_lines_note(struct bad_lines *damage, size_t line_number)
{
    if (!damage->lines++)
        damage->first_line = line_number;
}

static inline void bad_lines_warn(const struct bad_lines *damage, string_list *warnings)
{
    if (damage->lines == 1)
        *array_push(warnings) =
            xasprintf("line %zu could not be read and was skipped", damage->first_line);
    else if (damage->lines)
        *array_push(warnings) =
            xasprintf("%zu lines could not be read and were skipped, the first is line %zu",
                      damage->lines, damage->first_line);
}
