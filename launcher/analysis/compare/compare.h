/* Pairs the benchmarks and metrics of two results, and judges each pair. */
#pragma once

#include "analysis/compare/gate_rules.h"

struct compare_input {
    const struct result *sides[SIDE_COUNT]; /* with their summaries computed */
    const char *names[SIDE_COUNT];
    bool live;          /* two commands, measured just now: their unmarked benchmarks always pair */
    bool work_is_fixed; /* the user says so, whichever harness it is */
    double alpha_share; /* for one of several looks at a growing series; else 0 */
};

/* The harness of fixed duration whose whole process is one of the side's benchmarks, or NULL. */
const char *compare_timed_harness(const struct compare_input *input, enum side side);

/* The rules have been resolved against these results. The caller frees the comparison. */
void compare_results(const struct compare_input *input, const struct gate_rules *rules,
                     struct comparison *comparison);
