/* Turns one run's list into a run of a benchmark: operations, scaling, repair and footprint. */
#pragma once

#include "analysis/windows/footprint.h"
#include "analysis/windows/window_list.h"

struct run_windows {
    const struct run_setup *setup;
    struct window_list *list;
    const struct footprint *footprint; /* NULL where no agent marked */
    bool progress_seen;
    size_t run_index;
    const char *why_empty; /* the reason to give if the list has no window; never NULL then */
};

/* The benchmark's edges and scope are set already. */
void run_windows_to_metrics(const struct run_windows *windows, struct benchmark *benchmark);

/* The part of a raw count that is the marks' own, from 0 to 1. */
double run_windows_footprint_share(const struct run_windows *windows, size_t place);
