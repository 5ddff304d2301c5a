/* Each run's events over time, with its warm-up, windows, clipped edges and filtered intervals. */
#pragma once

#include "model/result.h"

#include <stdio.h>

/* Prints nothing where no run has a timeline. */
void html_timeline_print(FILE *stream, const struct result *result);
