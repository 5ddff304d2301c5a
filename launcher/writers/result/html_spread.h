/* A small chart of a metric's values per operation: windows from left to right, run after run. */
#pragma once

#include "model/benchmark.h"

/* An <svg> element, which the caller frees; NULL where there is only one value. */
char *html_spread_chart(const struct benchmark *benchmark, const struct metric *metric);
