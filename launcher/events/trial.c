#include "events/trial.h"

#include "events/open.h"

#include <sched.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

static bool group_runs(int leader_fd)
{
    struct {
        uint64_t value, running_ns;
    } reading = {0};
    if (ioctl(leader_fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
        return false;
    /* A coarse scheduler clock may need a moment to show that any time has passed. */
    for (int attempt = 0; attempt < 16 && !reading.running_ns; attempt++)
        if (read(leader_fd, &reading, sizeof reading) != sizeof reading)
            return false;
    return reading.running_ns > 0;
}

/* A core type's counters run only while the launcher is on such a core. If its affinity forbids
 * that, a group that opened is assumed to run. */
static bool group_runs_on(int leader_fd, const id_list *cpus)
{
    cpu_set_t before, wanted;
    CPU_ZERO(&wanted);
    ARRAY_EACH (cpu, cpus)
        CPU_SET(*cpu, &wanted);
    if (sched_getaffinity(0, sizeof before, &before) < 0)
        return true;
    CPU_AND(&wanted, &wanted, &before);
    if (CPU_EQUAL(&wanted, &before))
        return group_runs(leader_fd);
    if (sched_setaffinity(0, sizeof wanted, &wanted) < 0)
        return true;
    bool runs = group_runs(leader_fd);
    sched_setaffinity(0, sizeof before, &before);
    return runs;
}

static int member_open(const struct trial *trial, size_t index, int cpu, int leader_fd)
{
    struct perf_event_attr attr = trial->attrs[index];
    attr.disabled = index == 0;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
    if (attr.type == PERF_TYPE_BREAKPOINT)
        attr.bp_addr = (uintptr_t)trial_run;
    return event_open(&attr, trial->system_wide ? -1 : 0, cpu, leader_fd);
}

int trial_run(const struct trial *trial)
{
    bool bound = trial->cpus && trial->cpus->count;
    int cpu = !trial->system_wide ? -1 : bound ? trial->cpus->items[0] : MAX(sched_getcpu(), 0);
    int *fds = xcalloc(trial->count, sizeof *fds), status = 0;
    size_t opened = 0;
    while (opened < trial->count && status == 0) {
        int fd = member_open(trial, opened, cpu, opened ? fds[0] : -1);
        if (fd < 0)
            status = fd;
        else
            fds[opened++] = fd;
    }
    if (status == 0 && trial->start &&
        !(bound && !trial->system_wide ? group_runs_on(fds[0], trial->cpus) : group_runs(fds[0])))
        status = TRIAL_NEVER_RAN;
    size_t held = status == 0 && trial->held_fd;
    if (held)
        *trial->held_fd = fds[0];
    while (opened > held)
        close(fds[--opened]);
    free(fds);
    return status;
}
