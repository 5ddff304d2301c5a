#include "analysis/windows/marking_threads.h"

#include <string.h>

/* Where the thread is, or would go. */
static size_t place_find(const marking_thread_list *table, uint32_t client, int32_t tid)
{
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const struct marking_thread *thread = table->items[middle];
        if (thread->client < client || (thread->client == client && thread->tid < tid))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct marking_thread *marking_threads_get(marking_thread_list *table, uint32_t client, int32_t tid,
                                           size_t width)
{
    size_t place = place_find(table, client, tid);
    struct marking_thread *thread = place < table->count ? table->items[place] : NULL;
    if (thread && thread->client == client && thread->tid == tid)
        return thread;
    thread = xcalloc(1, sizeof *thread);
    *thread = (struct marking_thread){
        .client = client, .tid = tid, .footprint = xcalloc(width, sizeof(double))};
    *array_push(table) = NULL;
    memmove(&table->items[place + 1], &table->items[place],
            (table->count - 1 - place) * sizeof *table->items);
    return table->items[place] = thread;
}

struct marking_thread *marking_threads_find_client(const marking_thread_list *table,
                                                   uint32_t client)
{
    size_t place = place_find(table, client, INT32_MIN);
    return place < table->count && table->items[place]->client == client ? table->items[place]
                                                                         : NULL;
}

void marking_threads_remove(marking_thread_list *table, struct marking_thread *thread)
{
    size_t place = place_find(table, thread->client, thread->tid);
    memmove(&table->items[place], &table->items[place + 1],
            (--table->count - place) * sizeof *table->items);
    array_free(&thread->stack);
    free(thread->footprint);
    intern_free(&thread->benchmarks);
    array_free(&thread->windows);
    free(thread);
}

uint64_t marking_thread_count_window(struct marking_thread *thread, uint32_t benchmark)
{
    uint32_t id = intern_add(&thread->benchmarks, &benchmark, sizeof benchmark);
    if (id == thread->windows.count)
        *array_push(&thread->windows) = 0;
    return thread->windows.items[id]++;
}
