/* A span of time, such as the part of a run that --delay and --length select. */
#pragma once

#include <stdint.h>
#include <sys/param.h>

struct time_range {
    int64_t start_ns, end_ns; /* end_ns is INT64_MAX if the range has no end */
};

/* A length of 0 means no end. */
static inline struct time_range time_range_from(int64_t start_ns, int64_t length_ns)
{
    struct time_range range = {.start_ns = start_ns};
    if (!length_ns || __builtin_add_overflow(start_ns, length_ns, &range.end_ns))
        range.end_ns = INT64_MAX;
    return range;
}

/* How much of start_ns to end_ns lies in the range; negative if they are apart. */
static inline int64_t time_range_overlap(struct time_range range, int64_t start_ns, int64_t end_ns)
{
    return MIN(end_ns, range.end_ns) - MAX(start_ns, range.start_ns);
}
