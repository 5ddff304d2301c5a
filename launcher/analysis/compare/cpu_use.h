/* How much of a benchmark's time is work on a CPU, which tells whether CPU time can speak for it.
 */
#pragma once

#include "model/comparison.h"
#include "model/result.h"

struct cpu_use {
    double threads; /* on a CPU or waiting for one, on average; NAN without both clocks */
    double queued;  /* the share of that which waited; NAN where that is unknown and left out */
};

/* Either metric may be NULL. */
struct cpu_use cpu_use_measure(const struct result *result, const struct benchmark *benchmark,
                               const struct metric *time, const struct metric *cpu_time);

/* Whether the new side uses more than one thread at a time; and more than the base, too. */
bool cpu_use_is_parallel(const struct cpu_use sides[SIDE_COUNT]);
bool cpu_use_spreads(const struct cpu_use sides[SIDE_COUNT]);

/* Whether both sides are CPU-bound, and the new one does not spread over more threads. cpu_change
 * is that of the CPU time, as a fraction. */
bool cpu_use_is_bound(const struct cpu_use sides[SIDE_COUNT], double cpu_change);

/* Whether, up to that share, the time of both sides is the same multiple of their CPU time and
 * their waiting for a CPU. Then no change hides in sleep. */
bool cpu_use_is_equal(const struct cpu_use sides[SIDE_COUNT], double share);

/* The logarithm of the factor by which waiting for a CPU prolonged the new side more than the base;
 * 0 where there was little waiting, or the work is not CPU-bound. */
double cpu_use_waiting_log(const struct cpu_use sides[SIDE_COUNT]);
