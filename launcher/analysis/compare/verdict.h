/* From the runs of a comparison's rows to their verdicts. */
#pragma once

#include "analysis/statistics.h"
#include "model/comparison.h"

/* What is known of a row whose sides can be compared. */
struct evidence {
    size_t row; /* its index in the comparison */
    struct moments sides[SIDE_COUNT];
    bool repeatable, estimated;
    double wobble;      /* per operation: without a test, a difference up to this does not count */
    bool wobble_unsure; /* the operations are unknown, so it may be far less */
};

/* Page faults differ by up to so many between two runs of the same work. */
enum { FAULT_WOBBLE = 16 };

/* new / base - 1, or NAN from a base of 0. */
double verdict_change(double base, double new);

/* Sets each row's verdict, basis, interval, p-values and note. The gating rows share the
 * comparison's alpha, and so do the others among themselves. */
void verdict_judge(struct comparison *comparison, const struct evidence *evidence, size_t count);
