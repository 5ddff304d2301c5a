/* Reads from /proc the threads and mappings that exist at the start; perf reports only changes. */
#pragma once

#include "capture/sampling/hooks.h"
#include "capture/sampling/queue.h"

/* Pushes a record, with that time, for each of the target's threads and, with_code, for each
 * mapping of their processes. */
void proc_snapshot_take(struct task_queue *queue, const struct capture_target *target,
                        bool with_code, int64_t time_ns);
