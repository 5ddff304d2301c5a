/* Warnings about a run's numbers: what the reader should know before trusting them. */
#pragma once

#include "analysis/windows/marked_benchmarks.h"
#include "analysis/windows/to_metrics.h"

enum advice_kind {
    ADVICE_DROPPED,
    ADVICE_UNREAD,
    ADVICE_NO_WINDOW,
    ADVICE_OVERLAP,
    ADVICE_NO_OPS,
    ADVICE_FOOTPRINT,
    ADVICE_DRIFT,
    ADVICE_SHORT_TURNS,
    ADVICE_OTHER_THREADS,
    ADVICE_KINDS,
};

/* Each kind makes one warning, however many benchmarks it concerns. A zeroed one is empty. */
struct advice {
    struct {
        string_list subjects; /* the first few */
        size_t count;
    } kinds[ADVICE_KINDS];
};

void advice_on_entry(struct advice *advice, const struct marked_benchmark *entry, const char *name);

/* For the benchmark's last run, which the publication has just made. */
void advice_on_benchmark(struct advice *advice, const struct publication *publication,
                         const struct benchmark *benchmark);

/* Adds the warnings to the result and empties the advice. */
void advice_deliver(struct advice *advice, struct result *result);

/* Whether the later values still rise or fall steadily. */
bool advice_drifts(const double *samples, size_t count);
