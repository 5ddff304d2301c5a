/* Scheduler state traces: `timestamp cpu name:tid state duration`, in microseconds. */
#pragma once

#include "base/input.h"
#include "model/sampling/thread_states.h"

/* Whether the start of a text has such a line. */
bool sched_trace_detect(const char *head);

/* The states within the window, which is on the trace's own clock; a length of 0 has no end. NULL
 * on failure. Appends to warnings. */
struct thread_states *sched_trace_read(struct input *input, int64_t delay_ns, int64_t length_ns,
                                       string_list *warnings, struct error *error);
