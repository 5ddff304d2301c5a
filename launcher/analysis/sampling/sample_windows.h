/* Folds one run's samples and scheduler states into the windows that they fall in. Whether a window
 * counts is known only when it closes, so until then it keeps them apart from its benchmark's. */
#pragma once

#include "analysis/run_analysis.h"
#include "analysis/sampling/raw_stacks.h"
#include "analysis/sampling/state_times.h"
#include "model/time_range.h"

/* The samples and states of one window, or of all that a benchmark has kept. */
struct sampled_data {
    struct raw_stacks samples;
    struct state_times threads;
};

struct sample_windows;

struct sample_windows_setup {
    bool with_states;
    int64_t origin_ns;          /* the run's start on the records' clock; marks count from it */
    struct time_range unmarked; /* on the records' clock */
    /* At the end of the run, for each benchmark that went into the result. */
    void (*publish)(void *context, const struct sampled_data *data, struct benchmark *into);
    void *context;
};

struct sample_windows *sample_windows_create(const struct sample_windows_setup *setup);
void sample_windows_free(struct sample_windows *windows);

/* Records come in the order of their times, in between the listener's calls. */
void sample_windows_record(struct sample_windows *windows, const struct task_record *record);
void sample_windows_finish(struct sample_windows *windows, int64_t end_ns);

const struct window_listener *sample_windows_listener(const struct sample_windows *windows);

/* Of a benchmark, or of BENCHMARK_UNMARKED. */
const struct sampled_data *sample_windows_data(struct sample_windows *windows, uint32_t benchmark);

const struct process_table *sample_windows_processes(const struct sample_windows *windows);

struct sample_coverage {
    uint64_t marked_spans; /* from a start to a stop */
    bool missed_thread;    /* a window counted in a thread of which no record told */
};

struct sample_coverage sample_windows_coverage(const struct sample_windows *windows);
