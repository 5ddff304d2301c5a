#include "capture/sampling/proc_snapshot.h"

#include "base/clock.h"
#include "base/id_map.h"
#include "base/process_maps.h"
#include "base/procfs.h"

#include <string.h>
#include <unistd.h>

struct snapshot {
    struct task_queue *queue;
    bool with_code;
    int64_t time_ns;
    struct id_map mapped; /* the processes whose code is known */
};

static int64_t process_start_ns(int pid)
{
    int64_t ticks = (int64_t)procfs_read_stat(pid, 0).fields[STAT_START_TICKS];
    int64_t suspended_ns = clock_ns(CLOCK_BOOTTIME) - clock_ns(CLOCK_MONOTONIC);
    return ticks * (NS_PER_S / sysconf(_SC_CLK_TCK)) - suspended_ns;
}

static void mappings_add(struct snapshot *snapshot, struct task_record record)
{
    process_map_list maps = {0};
    process_maps_read(&maps, record.tid);
    record.event = TASK_MAP;
    ARRAY_EACH (map, &maps) {
        size_t length = strlen(map->path);
        record.mapping = xcalloc(1, sizeof *record.mapping + length + 1);
        *record.mapping = (struct code_mapping){.start = map->start,
                                                .end = map->end,
                                                .offset = map->offset,
                                                .identity.inode = map->inode};
        memcpy(record.mapping->path, map->path, length);
        task_queue_push(snapshot->queue, record);
    }
    process_maps_free(&maps);
}

static void thread_add(struct snapshot *snapshot, int pid, int tid)
{
    struct procfs_stat stat = procfs_read_stat(pid, tid);
    if (stat.state == 'X' || stat.state == 'Z')
        return;
    struct task_description *description = xcalloc(1, sizeof *description);
    memcpy(description->name, stat.name, sizeof description->name);
    description->runnable = stat.state == 'R';
    bool first = snapshot->with_code && !id_map_get(&snapshot->mapped, (uint32_t)pid);
    description->started_ns = first ? process_start_ns(pid) : 0;
    struct task_record record = {.event = TASK_FOUND,
                                 .pid = pid,
                                 .tid = tid,
                                 .cpu = (uint32_t)stat.fields[STAT_CPU],
                                 .time_ns = snapshot->time_ns,
                                 .description = description};
    task_queue_push(snapshot->queue, record);
    if (first) {
        id_map_set(&snapshot->mapped, (uint32_t)pid, snapshot);
        mappings_add(snapshot, record);
    }
}

static void all_threads_add(struct snapshot *snapshot)
{
    id_list pids = {0};
    procfs_list_tasks(PROCFS_PROCESSES, &pids);
    ARRAY_EACH (pid, &pids) {
        id_list tids = {0};
        procfs_list_tasks(*pid, &tids);
        ARRAY_EACH (tid, &tids)
            thread_add(snapshot, *pid, *tid);
        array_free(&tids);
    }
    array_free(&pids);
}

void proc_snapshot_take(struct task_queue *queue, const struct capture_target *target,
                        bool with_code, int64_t time_ns)
{
    struct snapshot snapshot = {.queue = queue, .with_code = with_code, .time_ns = time_ns};
    if (target->kind == TARGET_SYSTEM)
        all_threads_add(&snapshot);
    else if (target->kind == TARGET_ATTACHED)
        ARRAY_EACH (tid, &target->threads)
            thread_add(&snapshot, procfs_process_of(*tid), *tid);
    id_map_free(&snapshot.mapped, NULL);
}
