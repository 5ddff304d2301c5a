/* simpleperf's intervals hold running totals unless it was told otherwise, and its output does not
 * say which. This sink finds out, and passes on increments either way. */
#pragma once

#include "model/limits.h"
#include "model/result.h"
#include "readers/counts/count_sink.h"

enum accumulation { ACCUMULATION_UNKNOWN, ACCUMULATION_NONE, ACCUMULATION_TOTALS };

struct simpleperf_totals {
    const struct count_sink *next;
    const char *name;      /* of the input */
    struct result *result; /* for warnings */

    /* The rest is private. */
    size_t channel_count;
    enum accumulation accumulation;
    bool contradicted;
    ARRAY(struct interval) held;
    double highest[EVENTS_MAX];
    struct increment passed[EVENTS_MAX];
};

struct count_sink simpleperf_totals_sink(struct simpleperf_totals *totals);
void simpleperf_totals_free(struct simpleperf_totals *totals);
