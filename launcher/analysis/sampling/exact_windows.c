#include "analysis/sampling/exact_windows.h"

struct exact_window {
    uint32_t benchmark;
    struct profile *profile;
};

struct exact_span {
    struct exact_window *window;
    int32_t tid; /* 0: all threads */
};

struct exact_windows {
    struct window_listener listener;
    const char *event;
    ARRAY(struct exact_span) spans;
    ARRAY(struct profile *) benchmarks;
    struct profile *unmarked; /* NULL once there is a window */
};

/* Without a limit, so that it is the lightest stacks that overflow when the run is published. */
static struct profile *exact_profile_create(const struct exact_windows *windows)
{
    struct profile *profile = profile_create(windows->event);
    profile->simulated = profile->user_only = true;
    profile->stack_limit = 0;
    return profile;
}

static struct profile **benchmark_profile(struct exact_windows *windows, uint32_t benchmark)
{
    while (windows->benchmarks.count <= benchmark)
        *array_push(&windows->benchmarks) = exact_profile_create(windows);
    return &windows->benchmarks.items[benchmark];
}

void exact_windows_add(struct exact_windows *windows, int32_t tid, const struct frame *frames,
                       size_t depth, uint64_t weight)
{
    struct sample_sum cost = {weight, weight};
    if (windows->unmarked)
        profile_add(windows->unmarked, NULL, 0, frames, depth, cost);
    ARRAY_EACH (span, &windows->spans)
        if (!span->tid || span->tid == tid)
            profile_add(span->window->profile, NULL, 0, frames, depth, cost);
}

static void *window_open(void *context, uint32_t benchmark)
{
    struct exact_windows *windows = context;
    profile_free(windows->unmarked);
    windows->unmarked = NULL;
    return xmemdup(&(struct exact_window){benchmark, exact_profile_create(windows)},
                   sizeof(struct exact_window));
}

static void window_start(void *context, void *window, int32_t tid, int64_t time_ns)
{
    (void)time_ns;
    struct exact_windows *windows = context;
    *array_push(&windows->spans) = (struct exact_span){window, tid};
}

static void window_stop(void *context, void *window, int32_t tid, int64_t time_ns)
{
    (void)time_ns;
    struct exact_windows *windows = context;
    ARRAY_EACH (span, &windows->spans) {
        if (span->window == window && span->tid == tid) {
            *span = windows->spans.items[--windows->spans.count];
            return;
        }
    }
}

static void window_close(void *context, void *closed, bool kept)
{
    struct exact_window *window = closed;
    if (kept)
        profile_merge(benchmark_profile(context, window->benchmark), window->profile);
    profile_free(window->profile);
    free(window);
}

static void benchmark_restart(void *context, uint32_t benchmark)
{
    struct profile **profile = benchmark_profile(context, benchmark);
    profile_free(*profile);
    *profile = exact_profile_create(context);
}

static void benchmark_publish(void *context, uint32_t benchmark, struct benchmark *into)
{
    struct exact_windows *windows = context;
    profile_merge(&into->hot, benchmark == BENCHMARK_UNMARKED
                                  ? windows->unmarked
                                  : *benchmark_profile(windows, benchmark));
}

struct exact_windows *exact_windows_create(const char *event)
{
    struct exact_windows *windows = xcalloc(1, sizeof *windows);
    windows->listener = (struct window_listener){.context = windows,
                                                 .open = window_open,
                                                 .start = window_start,
                                                 .stop = window_stop,
                                                 .close = window_close,
                                                 .restart = benchmark_restart,
                                                 .publish = benchmark_publish};
    windows->event = event;
    windows->unmarked = exact_profile_create(windows);
    return windows;
}

const struct window_listener *exact_windows_listener(const struct exact_windows *windows)
{
    return &windows->listener;
}

void exact_windows_free(struct exact_windows *windows)
{
    if (!windows)
        return;
    ARRAY_EACH (profile, &windows->benchmarks)
        profile_free(*profile);
    profile_free(windows->unmarked);
    array_free(&windows->benchmarks);
    array_free(&windows->spans);
    free(windows);
}
