/* A benchmark's hottest symbols and thread states, below its metrics. */
#pragma once

#include "model/benchmark.h"
#include "writers/text/grid.h"

/* Prints nothing where it has neither. An HTML page needs flame_graph_style. */
void profile_section_print(FILE *stream, enum grid_style style, const struct benchmark *benchmark);
