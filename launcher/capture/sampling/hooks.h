/* How a run drives sampling, which keeps its records in order with the marks. */
#pragma once

#include "base/error.h"
#include "capture/target.h"

#include <stdint.h>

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
    /* Delivers the records up to the end. Called before the command is reaped. */
    void (*close)(void *context, int64_t end_ns);
};
