/* One run's samples and scheduler records, from a ring on each CPU, in the order of their times. */
#pragma once

#include "capture/sampling/hooks.h"
#include "capture/sampling/plan.h"
#include "model/sampling/task_records.h"

struct task_stream;

struct task_stream_health {
    uint64_t lost, throttled;
    bool evicted;      /* others held all the counters that the sampled event can use */
    bool wakes_unseen; /* the wait for a CPU after a wake-up passed for sleep */
};

/* Sets *stream also when it fails. *wake_fd is readable when collect is due. */
int task_stream_open(struct task_stream **stream, const struct task_plan *plan,
                     const struct capture_target *target, int *wake_fd, struct error *error);

/* Empties the kernel's rings. */
void task_stream_collect(struct task_stream *stream);

/* The next record if it is no later than that time, or NULL. It lives until the next call. */
const struct task_record *task_stream_next(struct task_stream *stream, int64_t time_ns);

struct task_stream_health task_stream_health(const struct task_stream *stream);
void task_stream_close(struct task_stream *stream);
