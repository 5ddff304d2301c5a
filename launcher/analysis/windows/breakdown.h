/* How a sum divides over CPUs or threads, for --verbose. */
#pragma once

#include "analysis/windows/count_row.h"

/* A zeroed one is empty. Past a few thousand names, the rest are summed as [other]. */
struct breakdown {
    struct intern names;
    ARRAY(double *) counts; /* raw, for each name and each place in a row */
};

/* The counts of that name, to be added to. */
double *breakdown_of(struct breakdown *breakdown, const char *name, size_t width);
void breakdown_merge(struct breakdown *into, const struct breakdown *from, size_t width);

/* Adds rows to the metric that divide total as the raw counts at that place divide. */
void breakdown_to_rows(const struct breakdown *breakdown, size_t place, double total,
                       struct metric *metric);

void breakdown_free(struct breakdown *breakdown);
