/* The steps that pooling runs and summing ranks share. */
#pragma once

#include "base/error.h"
#include "model/result.h"

/* The benchmark of into with from's identity. A new one takes from's edges, scope and source of
 * operations; for an old one, differences in those draw a warning. NULL at the limit. */
struct benchmark *pool_benchmark(struct result *into, const struct benchmark *from,
                                 struct error *error);

/* For each metric of from, the index of the metric of into that takes its values, which is added if
 * need be; SIZE_MAX for a generated one. Values that differ in unit, user_only or source are kept
 * apart, with a warning. The caller frees the list; NULL at the limit. */
size_t *pool_metrics(struct result *result, struct benchmark *into, const struct benchmark *from,
                     struct error *error);

/* Joins status, reason and details, before the values. The weights are those of the two shares of
 * time counted. */
void pool_details(struct metric *into, double into_weight, const struct metric *from,
                  double from_weight);

/* Joins samples and thread states, before from's runs are added. Where ops_add, its operations will
 * be added to into's. */
void pool_profiles(struct result *result, struct benchmark *into, const struct benchmark *from,
                   bool ops_add);

/* Appends the runs of from, which loses their timelines and samples, to into. */
int pool_runs(struct result *into, struct result *from, struct error *error);
