/* One benchmark's windows in one run, in bounded memory: past WINDOWS_KEPT_MAX, pairs merge. */
#pragma once

#include "analysis/windows/breakdown.h"

struct series_slot {
    double ops;
    struct count_sum *row;
};

/* A zeroed series is empty. */
struct window_series {
    ARRAY(struct series_slot) slots;
    uint64_t windows;
    unsigned merges;       /* a slot holds 2^merges windows */
    double *anomalies;     /* for each place in a row, or NULL */
    unsigned disturbances; /* enum disturbance */
    bool uncounted_ops;    /* its windows came without operations */
    /* With clipped edges: the sums without the straddling intervals, and with them whole. */
    struct count_sum *inner, *outer;
    struct breakdown breakdown;
};

void series_add(struct window_series *series, const struct count_sum *row, double ops,
                size_t width);
double *series_anomalies(struct window_series *series, size_t width);

/* Merges all slots into one. */
void series_collapse(struct window_series *series, size_t width);

void series_free(struct window_series *series);
