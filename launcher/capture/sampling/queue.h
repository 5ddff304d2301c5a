/* Records of all CPUs, waiting for the marks to catch up with them. A zeroed queue is empty. */
#pragma once

#include "base/array.h"
#include "model/sampling/task_records.h"

struct queued_record {
    struct task_record record;
    uint64_t serial; /* orders records of one time */
};

struct task_queue {
    ARRAY(struct queued_record) records;
    size_t next; /* the first that was not delivered */
    uint64_t serials;
};

void task_record_free(struct task_record *record);

/* The queue takes over what the record points to. */
void task_queue_push(struct task_queue *queue, struct task_record record);

/* Moves all of from's records, none of them delivered, to into. Both are and stay sorted. */
void task_queue_join(struct task_queue *into, struct task_queue *from);
void task_queue_sort(struct task_queue *queue);

/* The next record if it is no later than that time, or NULL. It lives until the next join. */
static inline const struct task_record *task_queue_take(struct task_queue *queue, int64_t time_ns)
{
    if (queue->next == queue->records.count ||
        queue->records.items[queue->next].record.time_ns > time_ns)
        return NULL;
    return &queue->records.items[queue->next++].record;
}

void task_queue_free(struct task_queue *queue);
