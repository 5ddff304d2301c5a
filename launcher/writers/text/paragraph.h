/* Running text beside a grid, escaped for the same style. */
#pragma once

#include "writers/text/grid.h"

/* Spaces at the start of the format indent it on a terminal. */
void paragraph_print(FILE *stream, enum grid_style style, enum tone tone, const char *format, ...)
    PRINTF_LIKE(4, 5);
