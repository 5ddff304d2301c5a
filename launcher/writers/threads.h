/* The formats of `perfwrap threads`. */
#pragma once

#include "model/sampling/thread_states.h"
#include "writers/format.h"
#include "writers/text/grid.h"

struct thread_view {
    char *title; /* of the benchmark, or NULL */
    const struct thread_states *states;
    bool runqueue_only;
};

/* The formats' data. The table shows each of them, the others only the first. */
typedef ARRAY(struct thread_view) thread_view_list;

extern const struct format thread_formats[];

/* The times of the threads that ran longest, for a benchmark's section. */
void thread_summary_print(FILE *stream, enum grid_style style, const struct thread_states *states,
                          size_t top);
