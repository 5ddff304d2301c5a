/* Each thread's time by state, in one window or in a benchmark's. Zeroed, it is empty. */
#pragma once

#include "analysis/sampling/process_table.h"

struct state_times {
    ARRAY(struct thread_entry *) entries; /* in use up to count, and kept for reuse after that */
    size_t count;
    struct id_map by_serial;
    int64_t
        elapsed_ns; /* the length of the counted spans that have ended and covered all threads */
};

/* Counts some of the thread's present state, from offset_ns into the present span on. All that
 * share *used share one limit on their entries; past it, and past THREADS_MAX in one, threads
 * are summed as [other]. */
void state_times_add(struct state_times *times, const struct thread *thread, int64_t offset_ns,
                     int64_t duration_ns, size_t *used);

/* Adds from to into, unless that is NULL, and empties from. A turn on a CPU that lasts from one
 * window into the next stays one run. */
void state_times_drain(struct state_times *from, struct state_times *into, size_t *used);

void state_times_publish(const struct state_times *times, struct thread_states *into);
void state_times_free(struct state_times *times);
