#include "analysis/sampling/warnings.h"

#include "base/number.h"
#include "model/sampling/profile.h"
#include "model/sampling/thread_states.h"

#include <sys/param.h>

/* Waiting matters from this share both of the time that threads wanted a CPU and of the windows. */
#define QUEUED_SHARE_MIN 0.2
#define QUEUED_MIN_NS (5.0 * NS_PER_MS)

/* The task-clock of a shorter span is largely its marks' own, which no sample stands for. */
#define SPAN_MIN_NS (200.0 * NS_PER_US)

enum { SAMPLES_DUE_MIN = 100 };

/* Of the time that its threads wanted a CPU; 0 where that does not matter. */
static double queued_share(const struct thread_states *states)
{
    double running_ns = 0, queued_ns = 0;
    ARRAY_EACH (thread, &states->threads) {
        running_ns += (double)thread->state_ns[THREAD_RUNNING];
        queued_ns += (double)thread->state_ns[THREAD_QUEUED];
    }
    double wanted_ns = running_ns + queued_ns, window_ns = (double)thread_states_longest_ns(states);
    bool matters = queued_ns >= MAX(QUEUED_MIN_NS, QUEUED_SHARE_MIN * MAX(wanted_ns, window_ns));
    return matters ? queued_ns / wanted_ns : 0;
}

void sampling_warn_of_queueing(struct result *result)
{
    const struct benchmark *worst = NULL;
    double worst_share = 0;
    size_t count = 0;
    ARRAY_EACH (benchmark, &result->benchmarks) {
        double share = (*benchmark)->threads ? queued_share((*benchmark)->threads) : 0;
        count += share > 0;
        if (share > worst_share) {
            worst_share = share;
            worst = *benchmark;
        }
    }
    if (!worst)
        return;
    char *title = benchmark_title(worst);
    char *others =
        count > 1 ? xasprintf(" (and those of %zu more for much of theirs)", count - 1) : NULL;
    result_warn(
        result,
        "the threads of '%s' were waiting for a CPU for %.0f%% of the time that they wanted "
        "one%s: the machine was too busy to trust `time`; stop other work, or use fewer threads",
        title, 100 * worst_share, others ? others : "");
    free(others);
    free(title);
}

/* NAN where the event was not counted in every run. */
static double event_total(const struct benchmark *benchmark, const char *event)
{
    const struct metric *metric = benchmark_find_event(benchmark, event);
    if (!metric || !metric_has_value(metric))
        return NAN;
    double total = 0;
    ARRAY_EACH (run, &metric->runs)
        total += run->total;
    return total;
}

double sampling_unseen_share(const struct result *result, const char *event, uint64_t spans)
{
    double counted = 0, sampled = 0, cpu_ns = 0, due = 0;
    ARRAY_EACH (benchmark, &result->benchmarks) {
        const struct profile *profile = (*benchmark)->hot;
        double count = event_total(*benchmark, event),
               own_ns = event_total(*benchmark, "task-clock");
        if (!profile || isnan(count) || isnan(own_ns))
            continue;
        counted += count;
        sampled += (double)profile->total.weight;
        cpu_ns += own_ns;
        due += own_ns * (double)profile->frequency_hz / NS_PER_S;
    }
    bool tells = MIN(due, counted) >= SAMPLES_DUE_MIN && cpu_ns >= SPAN_MIN_NS * (double)spans;
    return tells ? MAX(0, 1 - sampled / counted) : NAN;
}
