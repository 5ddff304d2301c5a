/* What is known only when a run has ended: getrusage's counts, and what the counters missed. */
#include "capture/capture.h"

#include "base/number.h"
#include "capture/channels.h"

/* The share of a tree's CPU time that may pass without its breakpoints, as it exits. */
#define UNWATCHED_SHARE_MAX 0.1

/* The kernel tears a process down after its counters, at less cost than it was built up at. */
#define ESCAPED_FACTOR_MAX 2
#define ESCAPED_MIN_NS (10 * NS_PER_MS)

/* A breakpoint ends at an exec, so what the tree then went on to do is not in its count. */
static void breakpoints_judge(struct capture *capture)
{
    const struct counters *counters = &capture->counters;
    double cpu_ns = (double)read_layout_fold(&counters->layout, counters->words, NULL) -
                    (double)capture->cpu_before_breakpoints_ns;
    for (size_t i = 0; i < counters->plan->events.count; i++) {
        const struct count *count = &capture->meter.counts[i];
        if (counters->plan->events.items[i].symbol && !capture->request.thread_scope &&
            cpu_ns - (double)count->running_ns > UNWATCHED_SHARE_MAX * cpu_ns)
            channel_demote(&capture->channels[i],
                           count->value ? METRIC_ESTIMATED : METRIC_NOT_COUNTED,
                           "the command ran other programs, in which it is not counted; start the "
                           "program itself");
    }
}

/* source may be NULL, to keep it. */
static void usage_demote(struct capture *capture, const char *source, const char *reason)
{
    const struct plan *plan = capture->request.plan;
    for (size_t i = 0; i < plan->events.count; i++) {
        if (!plan->events.items[i].usage)
            continue;
        if (source)
            xreplace(&capture->channels[i].info.source, source);
        channel_demote(&capture->channels[i], METRIC_ESTIMATED, reason);
    }
}

static void usage_finish(struct capture *capture)
{
    if (!capture->meter.watched_pids) {
        struct usage usage =
            usage_between(&capture->workload.before_exec, &capture->workload.at_exit);
        usage_add(&usage, capture->orphans.usage);
        usage_store(&usage, capture->request.plan, capture->meter.counts);
    }
    if (capture->agent_marked) {
        if (capture->company.found)
            usage_demote(capture, NULL,
                         "getrusage counts the marking process, and others ran beside it");
    } else if (capture->meter.watched_pids) {
        usage_demote(capture, "procfs",
                     "/proc lags by a tick and misses what ends between two readings");
    } else if (capture->orphans.running) {
        usage_demote(capture, NULL, "getrusage misses the processes that were left running");
    }
}

/* The kernel takes the counters off a process that changes its identity, as under sudo. */
static void escape_judge(struct capture *capture)
{
    const struct capture_request *request = &capture->request;
    const struct counters *counters = &capture->counters;
    if (!counters->on_exec || !counters->layout.slots.count || request->no_inherit ||
        request->cpus->count || capture->agent_marked)
        return;
    struct usage usage = usage_between(&capture->workload.before_exec, &capture->workload.at_exit);
    uint64_t counted_ns = read_layout_fold(&counters->layout, counters->words, NULL);
    if (usage.fields[USAGE_CPU_NS] <= ESCAPED_FACTOR_MAX * counted_ns + ESCAPED_MIN_NS)
        return;
    ARRAY_EACH (group, &request->plan->groups)
        if (group->kind != GROUP_UNCORE)
            channels_demote_group(
                capture->channels, group, METRIC_NOT_COUNTED,
                "most of the command ran out of the counters' reach, as a set-uid "
                "program such as sudo does; put sudo before perfwrap");
}

void capture_finish(struct capture *capture, bool valid)
{
    usage_finish(capture);
    /* After a signal they are most likely on their way out. */
    if (capture->orphans.running && !capture->workload.signal)
        capture_warn(capture, "the command left processes running, whose later work and marks are "
                              "not counted; wait for them in the command");
    if (valid) {
        breakpoints_judge(capture);
        escape_judge(capture);
    }
}
