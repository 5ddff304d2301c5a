/* Folds one run's exact costs, which come in order with the marks, into its windows' profiles. */
#pragma once

#include "analysis/run_analysis.h"
#include "model/sampling/profile.h"

struct exact_windows;

/* The event must outlive it. */
struct exact_windows *exact_windows_create(const char *event);
void exact_windows_free(struct exact_windows *windows);

/* Goes to the windows that count that thread just now; for tid 0, to those of the tree. */
void exact_windows_add(struct exact_windows *windows, int32_t tid, const struct frame *frames,
                       size_t depth, uint64_t weight);

const struct window_listener *exact_windows_listener(const struct exact_windows *windows);
