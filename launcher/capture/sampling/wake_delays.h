/* Estimates how long woken threads waited for a CPU. A switch record does not tell when a thread
 * was woken, so that wait looks like sleep. The kernel's schedstat has the sum of all of a thread's
 * waits; the part that preemptions do not explain is spread over its latest sleeps. */
#pragma once

#include "base/id_map.h"
#include "capture/sampling/queue.h"

/* Zeroed, it knows of no thread. */
struct wake_delays {
    struct id_map waiters;
    uint64_t round;
    bool available; /* some thread's schedstat could be read */
};

/* Reads the sums of the batch's threads. The rings must be drained into the batch again after this,
 * so that it has a record of every wait in those sums. */
void wake_delays_read(struct wake_delays *delays, const struct task_queue *batch);

/* Sets waited_ns in the sorted batch. */
void wake_delays_spread(struct wake_delays *delays, struct task_queue *batch);

void wake_delays_free(struct wake_delays *delays);
