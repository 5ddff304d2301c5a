/* Builds a run's timeline as its intervals and windows arrive, in bounded memory. */
#pragma once

#include "analysis/windows/count_row.h"

struct timeline_builder {
    const struct run_setup *setup;
    struct timeline timeline;
    ARRAY(size_t) shown; /* the channel of each of the timeline's events */
    uint64_t intervals;
    unsigned merges;     /* a point holds 2^merges intervals */
    int64_t join_gap_ns; /* once there are too many spans, those this close are joined */
};

void timeline_builder_init(struct timeline_builder *timeline_builder,
                           const struct run_setup *setup);

/* The row has been through the filter. */
void timeline_builder_interval(struct timeline_builder *timeline_builder,
                               const struct interval *interval, const struct count_sum *row,
                               bool clipped, bool filtered);

void timeline_builder_span(struct timeline_builder *timeline_builder, const char *benchmark,
                           bool warmup, int64_t start_ns, int64_t end_ns);

/* The benchmark's spans, of which none is older than since_ns, were only warm-up. */
void timeline_builder_restart(struct timeline_builder *timeline_builder, const char *benchmark,
                              int64_t since_ns);

void timeline_builder_free(struct timeline_builder *timeline_builder);
