#include "capture/sampling/wake_delays.h"

#include "base/procfs.h"

#include <sys/param.h>

struct waiter {
    uint64_t round;       /* in which it was last read */
    bool read, anchored;  /* total_ns is a reading; explained_ns counts from the same moment */
    int64_t total_ns;     /* of its waits, by schedstat */
    int64_t explained_ns; /* the part of that which records carry */
    bool asleep;
    int64_t off_since_ns; /* when it left its CPU; 0: it is on one, or nothing is known */
    int64_t sleeps_ns;    /* that ended in this batch, and have no share yet */
};

static struct waiter *waiter_get(struct wake_delays *delays, int32_t tid)
{
    struct waiter *waiter = id_map_get(&delays->waiters, (uint32_t)tid);
    if (!waiter)
        id_map_set(&delays->waiters, (uint32_t)tid, waiter = xcalloc(1, sizeof *waiter));
    return waiter;
}

void wake_delays_read(struct wake_delays *delays, const struct task_queue *batch)
{
    delays->round++;
    ARRAY_EACH (queued, &batch->records) {
        const struct task_record *record = &queued->record;
        if (record->event != TASK_SWITCH_IN && record->event != TASK_FOUND &&
            record->event != TASK_EXEC)
            continue;
        struct waiter *waiter = waiter_get(delays, record->tid);
        if (waiter->round == delays->round)
            continue;
        waiter->round = delays->round;
        uint64_t running_ns, waiting_ns;
        if (procfs_read_schedstat(record->pid, record->tid, &running_ns, &waiting_ns)) {
            waiter->total_ns = (int64_t)waiting_ns;
            waiter->read = delays->available = true;
        }
    }
}

/* Leaves the length of each sleep in waited_ns. */
static void record_follow(struct wake_delays *delays, struct task_record *record)
{
    if (record->event == TASK_SAMPLE || record->event == TASK_MAP)
        return;
    struct waiter *waiter = waiter_get(delays, record->tid);
    if (record->event == TASK_FORK) {
        waiter->anchored = true;
        waiter->explained_ns = 0;
    }
    if (record->event == TASK_FORK || record->event == TASK_PREEMPT ||
        record->event == TASK_SLEEP ||
        (record->event == TASK_FOUND && !record->description->runnable)) {
        waiter->asleep = record->event == TASK_SLEEP || record->event == TASK_FOUND;
        waiter->off_since_ns = record->time_ns;
    } else if (record->event == TASK_SWITCH_IN && waiter->off_since_ns) {
        int64_t off_ns = record->time_ns - waiter->off_since_ns;
        record->waited_ns = waiter->asleep ? off_ns : 0;
        waiter->sleeps_ns += record->waited_ns;
        waiter->explained_ns += off_ns - record->waited_ns;
        waiter->off_since_ns = 0;
    }
}

static void record_assign_wait(struct wake_delays *delays, struct task_record *record)
{
    struct waiter *waiter = id_map_get(&delays->waiters, (uint32_t)record->tid);
    if (waiter && waiter->read && !waiter->anchored) {
        waiter->explained_ns = waiter->total_ns;
        waiter->anchored = true;
    }
    if (record->event == TASK_SWITCH_IN && record->waited_ns) {
        int64_t sleep_ns = record->waited_ns;
        record->waited_ns = 0;
        if (waiter && waiter->sleeps_ns > 0) {
            int64_t owed_ns = MAX(waiter->total_ns - waiter->explained_ns, 0);
            double share = MIN(1.0, (double)owed_ns / (double)waiter->sleeps_ns);
            record->waited_ns = (int64_t)(share * (double)sleep_ns);
            waiter->explained_ns += record->waited_ns;
            waiter->sleeps_ns -= sleep_ns;
        }
    } else if (record->event == TASK_EXIT) {
        id_map_remove(&delays->waiters, (uint32_t)record->tid);
        free(waiter);
    }
}

void wake_delays_spread(struct wake_delays *delays, struct task_queue *batch)
{
    ARRAY_EACH (queued, &batch->records)
        record_follow(delays, &queued->record);
    ARRAY_EACH (queued, &batch->records)
        record_assign_wait(delays, &queued->record);
}

void wake_delays_free(struct wake_delays *delays)
{
    id_map_free(&delays->waiters, free);
}
