/* The unmarked window: the rules' delay and length, cut out of a run's intervals. */
#pragma once

#include "analysis/windows/timeline_builder.h"
#include "analysis/windows/window_list.h"

struct clipping {
    const struct run_setup *setup;
    struct window_list list; /* gets its one window at the finish */
    struct count_sum *sum, *row;
    struct time_range range;
    int64_t first_ns, last_ns; /* of the intervals so far */
    uint64_t intervals;
    bool untimed, progress_seen;
};

void clipping_init(struct clipping *clipping, const struct run_setup *setup);
void clipping_add(struct clipping *clipping, const struct interval *interval,
                  struct timeline_builder *timeline_builder);

/* Leaves the list empty if no interval reached into the window. */
void clipping_finish(struct clipping *clipping);

void clipping_free(struct clipping *clipping);
