/* Settles, once for all runs, which events sample and follow threads on this machine. */
#pragma once

#include "events/plan.h"

enum { FREQUENCY_DEFAULT_HZ = 1999 };

struct task_request {
    bool samples, stacks, states;
    const char *event; /* NULL: cycles where they can be sampled, else cpu-clock */
    /* 0: the default, or every event of a kind that the kernel counts itself */
    uint64_t frequency_hz;
};

struct task_plan {
    struct task_request request; /* with the event and the frequency that were chosen */
    bool one_mode;               /* the event's name ends in :u or :k */
    bool user_only;              /* though it does not */
    bool clock, hardware;
    id_list cpus; /* that are online */

    /* With states, where the whole machine's wake-ups may be watched; else the offset is 0. */
    struct perf_event_attr wake_attr;
    size_t wake_tid_offset;

    struct plan events;
    ARRAY(int) reserved_fds;
    bool old_kernel; /* before 6.0 */
};

int task_plan_build(struct task_plan *plan, const struct task_request *request,
                    struct error *error);

/* The event for one CPU. It always tells of threads and their code, and samples where that is
 * wanted and the CPU has the event. Whoever opens it sets how it starts and is inherited. */
struct perf_event_attr task_plan_attr(const struct task_plan *plan, int cpu, bool wanted);

/* Between these two, the launcher holds the counter that sampling will take. */
void task_plan_reserve(struct task_plan *plan);
void task_plan_release(struct task_plan *plan);

void task_plan_free(struct task_plan *plan);
