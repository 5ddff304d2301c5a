#include "capture/sampling/proc_snapshot.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/id_map.h"
#include "base/process_maps.h"
#include "base/procfs.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted from 1. */
enum { STAT_STATE = 3, STAT_START_TIME = 22, STAT_CPU = 39 };

struct census {
    struct task_queue *queue;
    bool with_code;
    int64_t time_ns;
    struct id_map mapped; /* the processes whose code is known */
};

static const char *stat_field(const char *stat, int field)
{
    const char *at = procfs_stat_fields(stat);
    for (int i = STAT_STATE; at && i < field; i++)
        if ((at = strchr(at, ' ')))
            at++;
    return at ? at : "";
}

static int64_t process_start_ns(int pid)
{
    char *stat = file_read("/proc/%d/stat", pid);
    int64_t ticks = stat ? strtoll(stat_field(stat, STAT_START_TIME), NULL, 10) : 0;
    free(stat);
    int64_t suspended_ns = clock_ns(CLOCK_BOOTTIME) - clock_ns(CLOCK_MONOTONIC);
    return ticks * (NS_PER_S / sysconf(_SC_CLK_TCK)) - suspended_ns;
}

static void code_count(struct census *census, struct task_record record)
{
    process_map_list maps = {0};
    process_maps_read(&maps, record.tid);
    record.event = TASK_MAP;
    ARRAY_EACH (map, &maps) {
        size_t length = strlen(map->path);
        record.mapping = xcalloc(1, sizeof *record.mapping + length + 1);
        *record.mapping = (struct code_mapping){map->start, map->end, map->offset, {map->inode}};
        memcpy(record.mapping->path, map->path, length);
        task_queue_push(census->queue, record);
    }
    process_maps_free(&maps);
}

static void thread_count(struct census *census, int pid, int tid)
{
    char *stat = file_read("/proc/%d/task/%d/stat", pid, tid);
    const char *name = stat ? strchr(stat, '(') : NULL,
               *name_end = name ? strrchr(name, ')') : NULL;
    char state = name_end ? *stat_field(stat, STAT_STATE) : 'X';
    if (state != 'X' && state != 'Z') {
        struct task_description *description = xcalloc(1, sizeof *description);
        memcpy(description->name, name + 1, MIN(name_end - name - 1, TASK_NAME_BYTES - 1));
        description->runnable = state == 'R';
        bool first = census->with_code && !id_map_get(&census->mapped, (uint32_t)pid);
        description->started_ns = first ? process_start_ns(pid) : 0;
        uint32_t cpu = (uint32_t)strtoul(stat_field(stat, STAT_CPU), NULL, 10);
        struct task_record record = {
            TASK_FOUND, pid, tid, cpu, census->time_ns, .description = description};
        task_queue_push(census->queue, record);
        if (first) {
            id_map_set(&census->mapped, (uint32_t)pid, census);
            code_count(census, record);
        }
    }
    free(stat);
}

static void machine_count(struct census *census)
{
    string_list processes = {0};
    folder_list(&processes, "/proc");
    ARRAY_EACH (process, &processes) {
        int pid = (int)strtol(*process, NULL, 10);
        id_list tids = {0};
        if (pid > 0)
            procfs_list_threads(pid, &tids);
        ARRAY_EACH (tid, &tids)
            thread_count(census, pid, *tid);
        array_free(&tids);
    }
    string_list_free(&processes);
}

void proc_snapshot_take(struct task_queue *queue, const struct capture_target *target,
                        bool with_code, int64_t time_ns)
{
    struct census census = {queue, with_code, time_ns};
    if (target->system_wide)
        machine_count(&census);
    else if (!target->awaits_exec)
        ARRAY_EACH (tid, target->tids)
            thread_count(&census, procfs_process_of(*tid), *tid);
    id_map_free(&census.mapped, NULL);
}
