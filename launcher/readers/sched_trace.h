/* Scheduler state traces: `timestamp cpu name:tid state duration`, in microseconds. */
#pragma once

#include "base/input.h"
#include "model/sampling/thread_states.h"
#include "model/time_range.h"

/* Whether it is such a line. May change it. */
bool sched_trace_detect(char *line);

/* The states within the window, which is on the trace's own clock. NULL on failure.
 * Appends to warnings. */
struct thread_states *sched_trace_read(struct input *input, struct time_range window,
                                       string_list *warnings, struct error *error);
