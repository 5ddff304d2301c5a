#include "capture/process/descendants.h"

#include "base/clock.h"
#include "base/procfs.h"
#include "base/text.h"
#include "capture/process/workload.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    GAP_MIN_NS = 50000000,
    GAP_MAX_NS = 1000000000,
    GAP_PER_COST = 200, /* so looking takes at most 0.5% of a CPU */
    LOOK_THREADS_MAX = 1024,
    THREADS_MAX = 65536,
    PROGRAMS_MAX = 1024,
};

#define COVERAGE_MIN 0.5

void descendants_read_thread(struct descendants *seen, int pid, int tid)
{
    struct cpu_times times;
    if (seen->threads.count == THREADS_MAX ||
        !procfs_read_schedstat(pid, tid, &times.running_ns, &times.waiting_ns))
        return;
    size_t index = intern_add(&seen->tids, (const char *)&tid, sizeof tid);
    *(index == seen->threads.count ? array_push(&seen->threads) : &seen->threads.items[index]) =
        times;
}

/* Valgrind's own options stand before the simulated command. Gives that command's program. */
static char *valgrind_unwrap(string_list *command, int pid)
{
    size_t first = 1;
    while (first < command->count && command->items[first][0] == '-')
        first++;
    if (first >= command->count)
        return xstrdup("");
    string_list simulated = {0};
    for (size_t i = first; i < command->count; i++)
        string_list_add(&simulated, command->items[i]);
    string_list_free(command);
    *command = simulated;
    const char *name = command->items[0];
    if (strchr(name, '/') && *name != '/') {
        char *link = xasprintf("/proc/%d/cwd/%s", pid, name), *path = realpath(link, NULL);
        free(link);
        return path ? path : xstrdup("");
    }
    int status;
    char *path = workload_find(name, &status, &(struct error){0});
    return path ? path : xstrdup("");
}

static void program_note(struct descendants *seen, int pid)
{
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%d/exe", pid);
    if (seen->programs.count == PROGRAMS_MAX || readlink(link, path, sizeof path - 1) < 0)
        return;
    string_list command = {0};
    procfs_read_command(pid, &command);
    char *line = string_list_join(&command, " ");
    if (intern_add(&seen->command_lines, line, strlen(line)) == seen->programs.count) {
        bool simulated = text_starts_with(basename(path), "callgrind-");
        char *program = simulated ? valgrind_unwrap(&command, pid) : xstrdup(path);
        *array_push(&seen->programs) = (struct seen_program){program, command};
    } else {
        string_list_free(&command);
    }
    free(line);
}

void descendants_look(struct descendants *seen, int pid, int64_t now_ns)
{
    if (now_ns < MAX(seen->due_ns, GAP_MIN_NS))
        return;
    int64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    id_list pids = {0}, tids = {0};
    *array_push(&pids) = pid;
    for (size_t i = 0; i < MIN(pids.count, LOOK_THREADS_MAX) && tids.count < LOOK_THREADS_MAX;
         i++) {
        int process = pids.items[i];
        size_t first = tids.count;
        program_note(seen, process);
        procfs_list_tasks(process, &tids);
        for (size_t j = first; j < MIN(tids.count, LOOK_THREADS_MAX); j++)
            descendants_read_thread(seen, process, tids.items[j]);
        if (tids.count < LOOK_THREADS_MAX)
            procfs_list_children(process, &pids);
    }
    array_free(&pids);
    array_free(&tids);
    int64_t cost_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    int64_t gap_ns = MIN(MAX(now_ns / 2, GAP_MIN_NS), GAP_MAX_NS);
    seen->due_ns = now_ns + MAX(gap_ns, GAP_PER_COST * cost_ns);
}

struct cpu_times descendants_cpu_times(const struct descendants *seen, uint64_t cpu_ns)
{
    struct cpu_times sum = {0};
    ARRAY_EACH (thread, &seen->threads) {
        sum.running_ns += thread->running_ns;
        sum.waiting_ns += thread->waiting_ns;
    }
    return (double)sum.running_ns >= COVERAGE_MIN * (double)cpu_ns ? sum : (struct cpu_times){0};
}

void descendants_free(struct descendants *seen)
{
    ARRAY_EACH (program, &seen->programs) {
        free(program->path);
        string_list_free(&program->command);
    }
    array_free(&seen->programs);
    array_free(&seen->threads);
    intern_free(&seen->tids);
    intern_free(&seen->command_lines);
}
