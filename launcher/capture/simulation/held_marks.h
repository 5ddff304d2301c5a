/* Which marks a thread may hold instead of dumping, and those that it holds: see control_page.h.
 * The windows between two dumps become one, with the sum of their operations. */
#pragma once

#include "model/records.h"

/* A zeroed one has made no mark. */
struct marker {
    uint32_t client;
    int32_t tid;
    int pid;
    size_t thread;    /* Valgrind's number for it, once it has marked in thread scope */
    uint64_t queried; /* its instructions at its last query */
    char *text;       /* of the window that it repeats */
    size_t text_size;
    unsigned flags;       /* of that window */
    uint64_t ends, stops; /* in a row of that window; the second includes pauses */
    bool holds, holds_end;
    uint64_t held_ops;
};

/* For a mark that was held, or that took one back. */
void marker_hold(struct marker *marker, const struct mark *mark, bool holds);

/* For a mark with a dump. Gives an end the operations that were held, and returns the answer. Marks
 * can be held only while alone is true: switching one thread's collection off must be all it takes.
 */
uint64_t marker_dump(struct marker *marker, struct mark *mark, uint64_t skip, bool alone);

void marker_free(void *marker);
