#include "capture/sampling/queue.h"

#include <string.h>

void task_queue_push(struct task_queue *queue, struct task_record record)
{
    *array_push(&queue->records) = (struct queued_record){record, queue->serials++};
}

static int time_order(const void *left, const void *right)
{
    const struct queued_record *a = left, *b = right;
    if (a->record.time_ns != b->record.time_ns)
        return a->record.time_ns < b->record.time_ns ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

void task_queue_sort(struct task_queue *queue)
{
    if (queue->records.count)
        qsort(queue->records.items, queue->records.count, sizeof *queue->records.items, time_order);
}

void task_record_free(struct task_record *record)
{
    if (record->event == TASK_SAMPLE)
        free(record->sample);
    else if (record->event == TASK_MAP)
        free(record->mapping);
    else if (record->event == TASK_FOUND || record->event == TASK_RENAME ||
             record->event == TASK_EXEC)
        free(record->description);
}

static void delivered_drop(struct task_queue *queue)
{
    if (!queue->next)
        return;
    struct queued_record *records = queue->records.items;
    for (size_t i = 0; i < queue->next; i++)
        task_record_free(&records[i].record);
    queue->records.count -= queue->next;
    memmove(records, records + queue->next, queue->records.count * sizeof *records);
    queue->next = 0;
}

void task_queue_join(struct task_queue *into, struct task_queue *from)
{
    if (!from->records.count)
        return;
    delivered_drop(into);
    bool interleaved =
        into->records.count && time_order(array_last(&into->records), from->records.items) > 0;
    ARRAY_EACH (record, &from->records)
        *array_push(&into->records) = *record;
    from->records.count = 0;
    if (interleaved)
        task_queue_sort(into);
}

void task_queue_free(struct task_queue *queue)
{
    ARRAY_EACH (queued, &queue->records)
        task_record_free(&queued->record);
    array_free(&queue->records);
    queue->next = 0;
}
