/* Follows each thread's marks, and hands the windows that they make to marked_benchmarks. */
#pragma once

#include "analysis/windows/footprint.h"
#include "analysis/windows/marked_benchmarks.h"
#include "analysis/windows/marking_threads.h"

struct mark_tracker {
    const struct run_setup *setup;
    struct marked_benchmarks marked;
    struct footprint footprint;
    marking_thread_list threads;
    struct count_sum *reading;
    double *tree_footprint; /* running totals of all threads' marks */
    size_t active[2];       /* parts of measured windows, and of warm-up ones */
    bool begun;
    bool own_seen; /* some thread has counted its own work */
};

void mark_tracker_init(struct mark_tracker *tracker, const struct run_setup *setup,
                       struct timeline_builder *timeline_builder);
void mark_tracker_add(struct mark_tracker *tracker, const struct mark *mark);
void mark_tracker_client_exit(struct mark_tracker *tracker, uint32_t client);

/* Drops the windows that are still open. */
void mark_tracker_finish(struct mark_tracker *tracker);

void mark_tracker_free(struct mark_tracker *tracker);
