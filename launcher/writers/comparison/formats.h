/* The ways of writing a comparison. Each takes a const struct comparison *. */
#pragma once

#include "writers/format.h"

void comparison_write_table(FILE *stream, const void *data);
void comparison_write_json(FILE *stream, const void *data);
void comparison_write_markdown(FILE *stream, const void *data);
void comparison_write_html(FILE *stream, const void *data);
void comparison_write_junit(FILE *stream, const void *data);

extern const struct format comparison_formats[];
