/* perf events as a source of counts. */
#include "capture/count_source.h"

#include "base/clock.h"
#include "base/number.h"
#include "capture/channels.h"
#include "capture/counters/slot_breakdown.h"
#include "capture/process/tracee.h"

#include <string.h>
#include <sys/ioctl.h>

/* A reading that took longer was interrupted, and its timestamp says too little. */
enum { READING_ATTEMPTS = 3, READING_SLOW_NS = 500000, READING_SLOW_PER_SLOT_NS = 20000 };

/* How far apart the reads of one reading may lie. */
#define READ_SKEW_NS 50e3

/* The share of a tree's CPU time that may pass without its breakpoints, as it exits. */
#define UNWATCHED_SHARE_MAX 0.1

/* getrusage also covers a process's teardown, which counters miss; that costs less than its run. */
#define ESCAPED_FACTOR_MAX 2
#define ESCAPED_MIN_NS (10 * NS_PER_MS)

struct perf_source {
    struct count_source source;
    struct run_context *run;
    struct counters counters;
    struct read_layout own; /* the groups that a marking thread would open on itself */
    struct slot_breakdown breakdown;
    bool traced;          /* the command stops at its entry point, to be given breakpoints */
    bool threads_missing; /* some may have started during the attach */
    uint64_t cpu_before_breakpoints_ns;
};

static uint64_t counted_cpu_ns(const struct counters *counters)
{
    return read_layout_fold(&counters->layout, counters->words, NULL);
}

static void counting_start(struct perf_source *perf)
{
    const struct capture_target *target = &perf->run->target;
    counters_start(&perf->counters);
    if (perf->run->request->breakdown && (target->kind != TARGET_COMMAND || target->cpus->count))
        slot_breakdown_init(&perf->breakdown, &perf->counters.layout);
}

static int perf_start(struct count_source *source, struct error *error)
{
    struct perf_source *perf = (struct perf_source *)source;
    if (perf->traced)
        return tracee_seize(perf->run->workload.pid, error);
    counting_start(perf);
    return 0;
}

/* The time for which the command is stopped here is not part of its run. */
static int breakpoints_set(struct perf_source *perf, struct error *error)
{
    struct run_context *run = perf->run;
    struct counters *counters = &perf->counters;
    pid_t pid = run->workload.pid;
    if (tracee_run_to_entry(pid, error) < 0)
        return -1;
    int64_t stopped_ns = clock_ns(CLOCK_MONOTONIC);
    if (attach_find_functions(counters, pid, run->request->find, error) < 0 ||
        (!run->request->thread_scope &&
         counters_open(counters, pid, GROUP_KIND(GROUP_BREAKPOINT), 1, error) < 0))
        return -1;
    counting_start(perf);
    if (counters_read(counters))
        perf->cpu_before_breakpoints_ns = counted_cpu_ns(counters);
    run->workload.exec_ns += clock_ns(CLOCK_MONOTONIC) - stopped_ns;
    tracee_release(pid);
    return 0;
}

/* Tells the channels what the groups that did open can count. */
static void channels_adjust(const struct perf_source *perf)
{
    const struct run_context *run = perf->run;
    const struct plan *plan = run->request->plan;
    bool thread_scope = run->request->thread_scope;
    bool *placed = xcalloc(plan->events.count, sizeof *placed);
    ARRAY_EACH (slot, thread_scope ? &perf->own.slots : &perf->counters.layout.slots) {
        ARRAY_EACH (member, &slot->group->members) {
            if (member->event == PLAN_NO_EVENT || placed[member->event])
                continue;
            placed[member->event] = true;
            struct channel *channel = &run->channels[member->event];
            channel->marks_only = thread_scope && slot->group->kind != GROUP_SOFTWARE;
            if (run->target.kind != TARGET_SYSTEM &&
                read_layout_is_skewed(&perf->own, member->event))
                channel->slack_ns = READ_SKEW_NS;
        }
    }
    for (size_t i = 0; i < plan->events.count; i++) {
        if (!placed[i] && plan->events.items[i].source == SOURCE_PERF)
            channel_demote(&run->channels[i], METRIC_NOT_COUNTED,
                           "it cannot be counted for these CPUs or threads");
        if (perf->threads_missing)
            channel_demote(&run->channels[i], METRIC_ESTIMATED,
                           "threads kept starting during the attach, and some may be missing");
    }
    free(placed);
}

static int perf_started(struct count_source *source, struct error *error)
{
    struct perf_source *perf = (struct perf_source *)source;
    if (perf->traced && breakpoints_set(perf, error) < 0)
        return -1;
    channels_adjust(perf);
    return 0;
}

static bool perf_read(struct count_source *source, struct reading *reading)
{
    struct perf_source *perf = (struct perf_source *)source;
    struct counters *counters = &perf->counters;
    int64_t slow_ns =
        READING_SLOW_NS + READING_SLOW_PER_SLOT_NS * (int64_t)counters->layout.slots.count;
    int64_t took_ns = slow_ns;
    for (int attempt = 0; attempt < READING_ATTEMPTS && took_ns >= slow_ns; attempt++) {
        int64_t before_ns = clock_ns(CLOCK_MONOTONIC);
        bool valid = counters_read(counters);
        took_ns = clock_ns(CLOCK_MONOTONIC) - before_ns;
        reading->time_ns = before_ns + took_ns / 2;
        if (!valid)
            return false;
    }
    read_layout_fold(&counters->layout, counters->words, reading->counts);
    slot_breakdown_add(&perf->breakdown, perf->run, counters->words, reading->time_ns);
    return true;
}

static bool own_counters_add(const struct perf_source *perf, struct control_reply *reply)
{
    ARRAY_EACH (slot, &perf->own.slots) {
        for (size_t i = 0; i < slot->group->members.count; i++) {
            if (reply->counter_count == CONTROL_COUNTERS_MAX)
                return false;
            struct control_counter *counter = &reply->counters[reply->counter_count++];
            struct perf_event_attr attr = counters_attr(&perf->counters, slot->group, i);
            attr.size = MIN(sizeof attr, sizeof counter->attr);
            memcpy(counter->attr, &attr, attr.size);
            counter->cpu = slot->cpu;
            counter->leads = i == 0;
        }
    }
    reply->own_words += (uint32_t)perf->own.words;
    return perf->own.slots.count <= CONTROL_GROUPS_MAX;
}

static bool perf_handshake(struct count_source *source, struct control_reply *reply, int *group_fds)
{
    const struct perf_source *perf = (struct perf_source *)source;
    ARRAY_EACH (slot, &perf->counters.layout.slots) {
        if (reply->group_count == CONTROL_GROUPS_MAX)
            return false;
        group_fds[reply->group_count] = slot->fd;
        struct control_group *group = &reply->groups[reply->group_count++];
        ioctl(slot->fd, PERF_EVENT_IOC_ID, &group->id);
        group->words = read_slot_words(slot);
    }
    reply->tree_words += (uint32_t)perf->counters.layout.words;
    return !perf->run->thread_readings || own_counters_add(perf, reply);
}

static void perf_decode(struct count_source *source, struct agent_reading *reading,
                        struct mark *mark)
{
    const struct perf_source *perf = (struct perf_source *)source;
    mark->tree_cpu_ns += read_layout_fold(&perf->counters.layout, reading->tree,
                                          reading->own ? NULL : reading->counts);
    reading->tree += perf->counters.layout.words;
    if (reading->own) {
        mark->own_cpu_ns += read_layout_fold(&perf->own, reading->own, reading->counts);
        reading->own += perf->own.words;
    }
}

/* A breakpoint ends at an exec, so what the tree then went on to do is not in its count. */
static void breakpoints_check(const struct perf_source *perf, const struct count *counts)
{
    const struct run_context *run = perf->run;
    const struct plan *plan = run->request->plan;
    double cpu_ns =
        count_difference(counted_cpu_ns(&perf->counters), perf->cpu_before_breakpoints_ns);
    for (size_t i = 0; i < plan->events.count; i++)
        if (plan->events.items[i].symbol && !run->request->thread_scope &&
            cpu_ns - (double)counts[i].running_ns > UNWATCHED_SHARE_MAX * cpu_ns)
            channel_demote(&run->channels[i],
                           counts[i].value ? METRIC_ESTIMATED : METRIC_NOT_COUNTED,
                           "the command ran other programs, in which it is not counted; start the "
                           "program itself");
}

/* The kernel takes the counters off a process that changes its identity, as under sudo. */
static void escape_check(const struct run_context *run, const struct counters *counters)
{
    const struct capture_target *target = &run->target;
    if (target->kind != TARGET_COMMAND || target->inheritance != INHERIT_ALL ||
        target->cpus->count || !counters->layout.slots.count || run->agent_marked ||
        run->workload.usage.fields[USAGE_CPU_NS] <=
            ESCAPED_FACTOR_MAX * counted_cpu_ns(counters) + ESCAPED_MIN_NS)
        return;
    ARRAY_EACH (group, &counters->plan->groups)
        if (group->kind != GROUP_UNCORE)
            channels_demote_group(
                run->channels, group, METRIC_NOT_COUNTED,
                "most of the command ran out of the counters' reach, as a set-uid "
                "program such as sudo does; put sudo before perfwrap");
}

static void perf_finish(struct count_source *source, struct count *counts, bool valid)
{
    const struct perf_source *perf = (struct perf_source *)source;
    if (valid) {
        breakpoints_check(perf, counts);
        escape_check(perf->run, &perf->counters);
    }
    slot_breakdown_send(&perf->breakdown, &perf->run->sink);
}

static void perf_free(struct count_source *source)
{
    struct perf_source *perf = (struct perf_source *)source;
    slot_breakdown_free(&perf->breakdown);
    read_layout_free(&perf->own);
    counters_free(&perf->counters);
    free(perf);
}

/* In thread scope the tree gets no hardware counter, which the threads' own would compete for. */
static int groups_open(struct perf_source *perf, struct error *error)
{
    struct run_context *run = perf->run;
    struct counters *counters = &perf->counters;
    bool thread_scope = run->request->thread_scope;
    unsigned kinds = GROUP_KIND(GROUP_SOFTWARE) | (thread_scope ? 0 : GROUP_KIND(GROUP_HARDWARE));
    int tid = run->target.kind == TARGET_SYSTEM ? -1 : run->workload.pid;
    int status =
        run->target.kind == TARGET_ATTACHED
            ? attach_open(&run->target, counters, run->request->find, &perf->threads_missing, error)
            : counters_open(counters, tid, kinds, 1, error);
    if (status < 0 || thread_scope)
        return status;
    return counters_open(counters, -1, GROUP_KIND(GROUP_UNCORE), 1, error);
}

int perf_source_open(count_sources *sources, struct run_context *run, struct error *error)
{
    const struct plan *plan = run->request->plan;
    struct perf_source *perf = xcalloc(1, sizeof *perf);
    perf->source = (struct count_source){.start = perf_start,
                                         .started = perf_started,
                                         .read = perf_read,
                                         .handshake = perf_handshake,
                                         .decode = perf_decode,
                                         .finish = perf_finish,
                                         .free = perf_free};
    *array_push(sources) = &perf->source;
    perf->run = run;
    perf->traced = run->target.kind == TARGET_COMMAND && plan_has(plan, GROUP_BREAKPOINT);
    counters_init(&perf->counters, plan, run->request->pass, run->channels, &run->target);
    counters_lay_out(&perf->counters, &perf->own, 0, ~GROUP_KIND(GROUP_UNCORE));
    read_layout_seal(&perf->own, plan->events.count);
    return groups_open(perf, error);
}
