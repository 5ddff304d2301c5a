/* When a series that goes on until it is decided looks at its verdicts. Each look could raise a
 * false alarm, so they share alpha: half for the last, and half for all those before it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct looks {
    uint64_t due_runs; /* a side, at the next look */
    unsigned taken;
};

#define LAST_LOOK_SHARE 0.5

/* The first look comes after that many runs a side, or by default if that is 0. */
struct looks looks_start(uint64_t first_runs);

/* The share of alpha for a look after that many runs a side, or 0 where none is due. */
double looks_take(struct looks *looks, uint64_t runs);
