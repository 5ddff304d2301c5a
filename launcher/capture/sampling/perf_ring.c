#include "capture/sampling/perf_ring.h"

#include "base/alloc.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t mapping_size(size_t data_bytes)
{
    return data_bytes + (size_t)sysconf(_SC_PAGESIZE);
}

int perf_ring_map(struct perf_ring *ring, int fd, size_t size_bytes)
{
    void *page = mmap(NULL, mapping_size(size_bytes), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (page == MAP_FAILED)
        return errno;
    *ring = (struct perf_ring){page, size_bytes};
    return 0;
}

void perf_ring_unmap(struct perf_ring *ring)
{
    if (ring->page)
        munmap(ring->page, mapping_size(ring->size_bytes));
    ring->page = NULL;
}

void perf_ring_drain(struct perf_ring *ring,
                     void (*visit)(void *, const struct perf_event_header *), void *context)
{
    if (!ring->page)
        return;
    /* Acquire: the records up to the head are written. Release: we are done reading them. */
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    const char *data = (const char *)ring->page + ring->page->data_offset;
    for (uint64_t tail = ring->page->data_tail; tail < head;) {
        size_t at = tail & (ring->size_bytes - 1), room = ring->size_bytes - at;
        const struct perf_event_header *record = (const void *)(data + at);
        if (record->size < sizeof *record)
            break;
        if (record->size <= room) {
            visit(context, record);
        } else {
            void *joined = xcalloc(record->size, 1);
            memcpy(mempcpy(joined, record, room), data, record->size - room);
            visit(context, joined);
            free(joined);
        }
        tail += record->size;
    }
    __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
}
