#include "analysis/compare/cpu_use.h"

/* Where the waiting is unknown, a busy machine may have given the work only a fifth of a CPU. */
static const double BOUND_THREADS = 0.5, BOUND_THREADS_UNKNOWN_WAIT = 0.2, FULL_THREADS = 0.9;
static const double MORE_THREADS_FACTOR = 1.15, MORE_THREADS_FACTOR_UNKNOWN_WAIT = 1.6;
static const double ONE_THREAD_MAX = 1.05, SPREADING_COST_MAX = 0.5;
static const double QUEUED_NOTABLE = 0.1, QUEUED_MAX = 0.99;

struct cpu_use cpu_use_measure(const struct result *result, const struct benchmark *benchmark,
                               const struct metric *time, const struct metric *cpu_time)
{
    double elapsed_ns = 0, running_ns = 0, runnable_ns = 0;
    for (size_t i = 0; time && cpu_time && i < benchmark->runs.count; i++) {
        double cpu_ns = cpu_time->runs.items[i].total;
        if (isnan(cpu_ns) || isnan(time->runs.items[i].total))
            continue;
        double queued = result->runs.items[benchmark->runs.items[i].index].queued_share;
        elapsed_ns += time->runs.items[i].total;
        running_ns += cpu_ns;
        runnable_ns += cpu_ns / (1 - (queued > QUEUED_MAX ? QUEUED_MAX : queued));
    }
    return (struct cpu_use){.threads = (isnan(runnable_ns) ? running_ns : runnable_ns) / elapsed_ns,
                            .queued = 1 - running_ns / runnable_ns};
}

static bool waiting_is_known(const struct cpu_use sides[SIDE_COUNT])
{
    return !isnan(sides[SIDE_BASE].queued) && !isnan(sides[SIDE_NEW].queued);
}

bool cpu_use_is_parallel(const struct cpu_use sides[SIDE_COUNT])
{
    return sides[SIDE_NEW].threads > ONE_THREAD_MAX;
}

bool cpu_use_spreads(const struct cpu_use sides[SIDE_COUNT])
{
    return sides[SIDE_NEW].threads > fmax(1, sides[SIDE_BASE].threads) * MORE_THREADS_FACTOR;
}

bool cpu_use_is_bound(const struct cpu_use sides[SIDE_COUNT], double cpu_change)
{
    double base = sides[SIDE_BASE].threads, new = sides[SIDE_NEW].threads;
    bool known = waiting_is_known(sides);
    double least = known ? BOUND_THREADS : BOUND_THREADS_UNKNOWN_WAIT;
    /* A greater share of a CPU may mean more threads on a busy machine, or only less waiting. */
    bool may_spread = !known && new / base > MORE_THREADS_FACTOR_UNKNOWN_WAIT &&
                      (cpu_use_is_parallel(sides) || cpu_change <= SPREADING_COST_MAX);
    return least <= base && least <= new && !cpu_use_spreads(sides) && !may_spread;
}

bool cpu_use_is_equal(const struct cpu_use sides[SIDE_COUNT], double share)
{
    double base = sides[SIDE_BASE].threads, new = sides[SIDE_NEW].threads;
    return waiting_is_known(sides) && base >= FULL_THREADS && fabs(base / new - 1) <= share;
}

double cpu_use_waiting_log(const struct cpu_use sides[SIDE_COUNT])
{
    double base = sides[SIDE_BASE].queued, new = sides[SIDE_NEW].queued;
    bool notable = waiting_is_known(sides) && fmax(base, new) > QUEUED_NOTABLE;
    if (!notable || !cpu_use_is_bound(sides, 0))
        return 0;
    /* The waiting is known only for the whole run, and a benchmark may have had more than its
     * share. Its own loss of CPU tells, as far as one side's waiting can explain that. */
    double of_run = log((1 - base) / (1 - new));
    double own = of_run + log(sides[SIDE_BASE].threads / sides[SIDE_NEW].threads);
    own = fmax(log(1 - base), fmin(own, -log(1 - new)));
    return fabs(own) > fabs(of_run) ? own : of_run;
}
