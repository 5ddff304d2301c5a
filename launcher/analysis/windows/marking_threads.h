/* The live threads that have made marks, each with its open windows. */
#pragma once

#include "base/intern.h"

struct marking_thread {
    uint32_t client;
    int32_t tid;
    ARRAY(struct window_part *) stack; /* innermost last; NULL for a window that was refused */
    double *footprint;                 /* running totals of its own marks */
    struct intern benchmarks; /* that it has had windows of, where they are being counted */
    ARRAY(uint64_t) windows;  /* of each of those */
};

/* In the order of client and tid. A zeroed table is empty. */
typedef ARRAY(struct marking_thread *) marking_thread_list;

/* Finds the thread or adds it. */
struct marking_thread *marking_threads_get(marking_thread_list *table, uint32_t client, int32_t tid,
                                           size_t width);

/* One of the client's threads, or NULL. */
struct marking_thread *marking_threads_find_client(const marking_thread_list *table,
                                                   uint32_t client);

void marking_threads_remove(marking_thread_list *table, struct marking_thread *thread);

/* Counts a window of the benchmark, and gives how many the thread had before. */
uint64_t marking_thread_count_window(struct marking_thread *thread, uint32_t benchmark);
