/* The launcher's own readings of all sources, and the intervals between them. */
#pragma once

#include "capture/count_source.h"

struct interval_reader {
    struct run_context *run;
    const count_sources *sources;
    size_t event_count;

    /* The last reading, and the one that ended the last interval. */
    int64_t time_ns, previous_ns;
    struct count *counts, *previous;
    struct count *first; /* at the origin: 0, unless it was read */
    uint64_t previous_progress;
    struct increment *increments;
};

void interval_reader_init(struct interval_reader *reader, struct run_context *run,
                          const count_sources *sources);

/* Takes a reading. Returns false if some source could not be read. */
bool interval_reader_read(struct interval_reader *reader);

/* Takes a reading and makes it the run's origin, for a target that was running before. */
bool interval_reader_read_origin(struct interval_reader *reader);

/* Sends the interval up to the last reading; if that failed, without values. */
void interval_reader_send(struct interval_reader *reader, bool valid, uint64_t progress);

void interval_reader_free(struct interval_reader *reader);
