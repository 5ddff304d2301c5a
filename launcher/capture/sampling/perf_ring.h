/* The buffer through which the kernel hands over an event's records. */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>

/* Zeroed, it is not mapped. */
struct perf_ring {
    struct perf_event_mmap_page *page;
    size_t size_bytes; /* of its data: a power of two, and whole pages */
};

/* Gives 0 or an errno; EPERM where the user may not lock that much memory. */
int perf_ring_map(struct perf_ring *ring, int fd, size_t size_bytes);
void perf_ring_unmap(struct perf_ring *ring);

/* Visits each new record, in one piece, and then gives the space back. */
void perf_ring_drain(struct perf_ring *ring,
                     void (*visit)(void *context, const struct perf_event_header *record),
                     void *context);
