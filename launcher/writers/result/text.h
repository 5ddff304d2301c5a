/* The parts of a result that read the same on a terminal, in Markdown and in HTML. */
#pragma once

#include "writers/result/footnotes.h"
#include "writers/result/metric_grid.h"

/* All of a benchmark below its title. The chart may be NULL. */
void result_text_benchmark(FILE *stream, enum grid_style style, const struct benchmark *benchmark,
                           const struct footnotes *footnotes, metric_chart *chart);

void result_text_shared_footnotes(FILE *stream, enum grid_style style,
                                  const struct footnotes *footnotes);

/* The warnings, and why the result is incomplete. */
void result_text_warnings(FILE *stream, enum grid_style style, const struct result *result);
