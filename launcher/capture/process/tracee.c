#include "capture/process/tracee.h"

#include "events/open.h"

#include <elf.h>
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

int tracee_seize(pid_t pid, struct error *error)
{
    if (ptrace(PTRACE_SEIZE, pid, 0, PTRACE_O_TRACEEXEC) < 0)
        return error_set(error,
                         "cannot stop the command to find its functions: ptrace gives '%s'; "
                         "allow ptrace, or leave entry/…/ out",
                         strerror(errno));
    return 0;
}

/* Other signals are handed on. An exit is left for the workload's owner to reap. */
static int trap_await(pid_t pid, struct error *error)
{
    for (;;) {
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)pid, &info, WEXITED | WSTOPPED | WNOWAIT) < 0 && errno == EINTR)
            continue;
        if (info.si_code != CLD_TRAPPED)
            return error_set(error, "the command ended before its functions could be found");
        int status;
        waitpid(pid, &status, 0);
        if (WSTOPSIG(status) == SIGTRAP)
            return 0;
        ptrace(PTRACE_CONT, pid, 0, status >> 16 ? 0 : WSTOPSIG(status));
    }
}

static unsigned long entry_point(pid_t pid)
{
    char *path = xasprintf("/proc/%d/auxv", pid);
    FILE *file = fopen(path, "re");
    free(path);
    unsigned long pair[2], entry = 0;
    while (file && fread(pair, sizeof pair, 1, file) == 1)
        if (pair[0] == AT_ENTRY)
            entry = pair[1];
    if (file)
        fclose(file);
    return entry;
}

/* A breakpoint that raises SIGTRAP needs no knowledge of the instruction set. */
int tracee_run_to_entry(pid_t pid, struct error *error)
{
    if (trap_await(pid, error) < 0)
        return -1;
    struct perf_event_attr attr = {.type = PERF_TYPE_BREAKPOINT,
                                   .size = sizeof attr,
                                   .bp_type = HW_BREAKPOINT_X,
                                   .bp_addr = entry_point(pid),
                                   .bp_len = sizeof(long),
                                   .sample_period = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1,
                                   .remove_on_exec = 1,
                                   .sigtrap = 1};
    int fd = event_open(&attr, pid, -1, -1);
    if (fd < 0)
        return error_set(error, "cannot stop the command once its libraries are loaded: %s",
                         strerror(-fd));
    ptrace(PTRACE_CONT, pid, 0, 0);
    int outcome = trap_await(pid, error);
    close(fd);
    return outcome;
}

void tracee_release(pid_t pid)
{
    ptrace(PTRACE_DETACH, pid, 0, 0);
}
