/* Hot spots for people: on a terminal, in Markdown or in HTML. */
#pragma once

#include "model/sampling/hot_table.h"
#include "writers/text/grid.h"

/* What was sampled, the rows with their total, what the samples missed and, in HTML, the flame
 * graph. */
void hot_text_print(FILE *stream, enum grid_style style, const struct hot_table *table);

/* Appends a sentence each for lost samples, throttling, simulation and user-only sampling, where
 * they apply. */
void hot_text_caveats(const struct profile *profile, string_list *caveats);
