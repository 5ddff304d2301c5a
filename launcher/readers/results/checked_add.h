/* Adds benchmarks, metrics and runs from a file to a result, within the limits. */
#pragma once

#include "base/error.h"
#include "model/result.h"

/* Finds the benchmark or adds it, within the limits; else NULL. */
struct benchmark *checked_add_benchmark(struct result *result, const char *name,
                                        const pair_list *params, struct error *error);

/* Adds a metric within the limits; else NULL. Its event defaults to the key's canonical name. */
struct metric *checked_add_metric(struct benchmark *benchmark, struct metric_info info,
                                  struct error *error);

/* Appends a run of the benchmark, which is the result's run of the same position. */
struct benchmark_run *checked_add_run(struct result *result, struct benchmark *benchmark,
                                      size_t window_count);

/* The nanoseconds in "ns", "us", "ms", "s" and the like; else 0. */
double time_unit_ns(const char *unit);
