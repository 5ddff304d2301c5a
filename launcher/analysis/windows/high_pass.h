/* The filter for anomalies: increments that are negative, or more than any CPU can count. */
#pragma once

#include "analysis/windows/count_row.h"

/* Leaves each anomalous or unknown channel out of a row that spans duration_ns. Where anomalies is
 * not NULL, it adds 1 to the place of each anomaly. Returns whether there was one. */
bool high_pass_apply(struct count_sum *row, const struct run_setup *setup, double duration_ns,
                     double *anomalies);
