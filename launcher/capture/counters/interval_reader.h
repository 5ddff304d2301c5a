/* The launcher's own readings of a run, and the intervals between them. */
#pragma once

#include "capture/counters/counters.h"
#include "capture/rusage/rusage.h"
#include "capture/sink.h"

struct interval_reader {
    struct counters *counters;
    int64_t origin_ns;
    int64_t window_start_ns, window_end_ns;

    /* Where events come from /proc: which processes and threads. NULL: from nowhere. */
    const id_list *watched_pids, *watched_tids;
    bool descendants;
    struct usage_watch watch;

    /* The last reading, and the one that ended the last interval. */
    int64_t time_ns, previous_ns;
    struct count *counts, *previous;
    struct count *first; /* at the origin */
    uint64_t previous_progress;
    struct increment *increments;

    bool keeps_rows;
    uint64_t *previous_words;
    double *window_words; /* each word's increase in the window */
    string_list slot_names;
};

/* After the counters were started. All counts are taken to be 0 at the origin. */
void interval_reader_start(struct interval_reader *meter);

/* Takes a reading. Returns false if the counters could not be read. */
bool interval_reader_read(struct interval_reader *meter);

/* Makes the last reading the origin, for counters that were running before. */
void interval_reader_zero(struct interval_reader *meter);

/* Sends the interval up to the last reading; if that failed, without values. */
void interval_reader_send(struct interval_reader *meter, bool valid, uint64_t progress,
                          const struct capture_sink *sink);

void interval_reader_send_shares(const struct interval_reader *meter,
                                 const struct capture_sink *sink);
void interval_reader_free(struct interval_reader *meter);
