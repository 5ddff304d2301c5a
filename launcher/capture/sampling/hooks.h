/* A further source of records beside the counters, such as sample rings. */
#pragma once

#include "base/error.h"
#include "base/id_list.h"

#include <stdint.h>

/* What a run observes. */
struct capture_target {
    const id_list *tids; /* a command that waits before its exec, or the threads attached to */
    const id_list *cpus; /* empty: all */
    bool system_wide;    /* tids is then empty */
    bool inherit;        /* also what they start */
    bool threads_only;   /* of what they start, no processes */
    bool awaits_exec;    /* events should be enabled on exec, not at once */
};

/* Times count from origin_ns, the start of the run on CLOCK_MONOTONIC. */
struct sampling_hooks {
    void *context;
    /* Before the run starts. May set *wake_fd, which is readable when collect is due. */
    int (*open)(void *context, const struct capture_target *target, int *wake_fd,
                struct error *error);
    void (*start)(void *context, int64_t origin_ns);
    /* Takes what the kernel has ready. Called at each reading and wake-up, before the marks that
     * have been made by then are delivered. */
    void (*collect)(void *context);
    /* Delivers the records up to that time. Called before each mark, with its time, and after the
     * last mark of a batch; times of different threads' marks can step back a little. */
    void (*advance)(void *context, int64_t time_ns);
    /* After the last advance, and before the command is reaped. */
    void (*close)(void *context, int64_t end_ns);
};
