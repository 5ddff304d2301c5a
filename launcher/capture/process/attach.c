/* A thread that starts while counters are being opened has inherited them if its creator had them
 * already, and nothing tells whether it had. To open its own might count it twice, and not to might
 * miss it. So the counters are only kept once no such thread is left. */
#include "capture/process/attach.h"

#include "base/intern.h"
#include "base/procfs.h"

#include <unistd.h>

enum { ATTEMPTS_MAX = 12, NEW_THREAD_WAITS = 20, NEW_THREAD_WAIT_US = 1000 };

#define TASK_GROUPS                                                                                \
    (GROUP_KIND(GROUP_SOFTWARE) | GROUP_KIND(GROUP_HARDWARE) | GROUP_KIND(GROUP_BREAKPOINT))

int attach_find_functions(struct counters *counters, int pid, function_finder find,
                          struct error *error)
{
    for (size_t i = 0; i < counters->plan->events.count; i++) {
        const struct plan_event *event = &counters->plan->events.items[i];
        if (event->symbol && event->info.status == METRIC_COUNTED &&
            find(pid, event->symbol, &counters->addresses[i], error) < 0)
            return error_prefix(error, "cannot count %s: ", event->info.key);
    }
    return 0;
}

static int targets_check(const struct capture_target *target, struct error *error)
{
    ARRAY_EACH (pid, target->pids) {
        if (!procfs_process_alive(*pid))
            return error_set(error, "there is no process %d to attach to", *pid);
        if (procfs_process_of(*pid) != *pid)
            return error_set(error, "%d is a thread of process %d; attach to it with -t", *pid,
                             procfs_process_of(*pid));
    }
    ARRAY_EACH (tid, target->tids)
        if (!procfs_thread_alive(*tid))
            return error_set(error, "there is no thread %d to attach to", *tid);
    return 0;
}

static int threads_open(struct capture_target *target, struct counters *counters,
                        function_finder find, int pid, const id_list *tids, struct intern *opened,
                        struct error *error)
{
    if (attach_find_functions(counters, pid, find, error) < 0)
        return -1;
    ARRAY_EACH (tid, tids) {
        if (intern_add(opened, tid, sizeof *tid) < target->threads.count)
            continue;
        *array_push(&target->threads) = *tid;
        if (counters_open(counters, *tid, TASK_GROUPS, tids->count, error) < 0)
            return -1;
    }
    return 0;
}

static int targets_open(struct capture_target *target, struct counters *counters,
                        function_finder find, struct intern *opened, struct error *error)
{
    int outcome = 0;
    for (size_t i = 0; i < target->pids->count && outcome == 0; i++) {
        id_list tids = {0};
        procfs_list_tasks(target->pids->items[i], &tids);
        outcome =
            threads_open(target, counters, find, target->pids->items[i], &tids, opened, error);
        array_free(&tids);
    }
    for (size_t i = 0; i < target->tids->count && outcome == 0; i++) {
        int *tid = &target->tids->items[i];
        outcome = threads_open(target, counters, find, *tid, &(id_list){tid, 1}, opened, error);
    }
    return outcome;
}

/* Short-lived new threads are waited out, or a busy pool would never let the attach succeed. */
static bool new_threads_left(const struct capture_target *target, const struct intern *opened)
{
    id_list tids = {0};
    ARRAY_EACH (pid, target->pids)
        procfs_list_tasks(*pid, &tids);
    int waits = 0;
    ARRAY_EACH (tid, &tids)
        while (waits <= NEW_THREAD_WAITS && intern_find(opened, tid, sizeof *tid) == INTERN_NONE &&
               procfs_thread_alive(*tid) && waits++ < NEW_THREAD_WAITS)
            usleep(NEW_THREAD_WAIT_US);
    array_free(&tids);
    return waits > NEW_THREAD_WAITS;
}

int attach_open(struct capture_target *target, struct counters *counters, function_finder find,
                bool *missing, struct error *error)
{
    if (targets_check(target, error) < 0)
        return -1;
    *missing = true;
    int outcome = 0;
    for (int attempt = 0; attempt < ATTEMPTS_MAX && *missing && !outcome; attempt++) {
        counters_close(counters);
        target->threads.count = 0;
        struct intern opened = {0};
        outcome = targets_open(target, counters, find, &opened, error);
        *missing = counters->fds.count && new_threads_left(target, &opened);
        intern_free(&opened);
    }
    return outcome;
}

bool attach_alive(const struct capture_target *target)
{
    ARRAY_EACH (pid, target->pids)
        if (procfs_process_alive(*pid))
            return true;
    ARRAY_EACH (tid, target->tids)
        if (procfs_thread_alive(*tid))
            return true;
    return false;
}
