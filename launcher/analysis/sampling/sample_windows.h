/* Folds one run's samples and scheduler states into the windows that they fall in. Whether a window
 * counts is known only when it closes, so until then it keeps them apart from its benchmark's. */
#pragma once

#include "analysis/run_analysis.h"
#include "analysis/sampling/raw_stacks.h"
#include "analysis/sampling/state_times.h"

/* What one window, or all that a benchmark has kept, has gathered. */
struct gathering {
    struct raw_stacks samples;
    struct state_times threads;
};

struct sample_windows;

/* The unmarked window lies between the two times. All times are on the records' clock. */
struct sample_windows *sample_windows_create(bool with_states, int64_t unmarked_start_ns,
                                             int64_t unmarked_end_ns);
void sample_windows_free(struct sample_windows *windows);

/* Records come in the order of their times, in between the calls below. */
void sample_windows_record(struct sample_windows *windows, const struct task_record *record);
void sample_windows_finish(struct sample_windows *windows, int64_t end_ns);

/* As in struct window_listener. */
struct sample_window *sample_windows_open(struct sample_windows *windows, uint32_t benchmark);
void sample_windows_start(struct sample_windows *windows, struct sample_window *window, int32_t tid,
                          int64_t time_ns);
void sample_windows_stop(struct sample_windows *windows, struct sample_window *window, int32_t tid,
                         int64_t time_ns);
void sample_windows_close(struct sample_windows *windows, struct sample_window *window, bool kept);
void sample_windows_restart(struct sample_windows *windows, uint32_t benchmark);

/* Of a benchmark, or of BENCHMARK_UNMARKED. */
const struct gathering *sample_windows_gathered(struct sample_windows *windows, uint32_t benchmark);

const struct process_table *sample_windows_processes(const struct sample_windows *windows);

/* Whether a window counted in a thread of which no record told. */
bool sample_windows_missed_thread(const struct sample_windows *windows);
