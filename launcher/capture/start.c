/* Everything up to a run's first instant. What is slow happens while the command is held. */
#include "capture/capture.h"

#include "base/clock.h"
#include "capture/channels.h"
#include "capture/process/tracee.h"

/* How far apart the reads of one reading may lie. */
#define READ_SKEW_NS 50e3

static bool counts_command(const struct capture_request *request)
{
    return !capture_is_attached(request) && !request->system_wide;
}

static bool plan_has(const struct plan *plan, enum group_kind kind)
{
    ARRAY_EACH (group, &plan->groups)
        if (group->kind == kind)
            return true;
    return false;
}

static int command_prepare(struct capture *capture, struct error *error)
{
    const struct capture_request *request = &capture->request;
    string_list variables = {0};
    int outcome = 0;
    if (!capture_is_attached(request) &&
        (socket_dir_open(&capture->socket_dir, error) < 0 ||
         socket_dir_variables(&capture->socket_dir, request->preload, &variables, error) < 0))
        outcome = -1;
    if (outcome == 0)
        outcome = workload_fork(&capture->workload, request->path, request->command, &variables,
                                request->signals, error);
    string_list_free(&variables);
    *array_push(&capture->command_pid) = capture->workload.pid;
    return outcome;
}

/* In thread scope the tree gets no scarce counter, which the threads' own would compete for. */
static int groups_open(struct capture *capture, struct error *error)
{
    const struct capture_request *request = &capture->request;
    struct counters *counters = &capture->counters;
    unsigned kinds =
        GROUP_KIND(GROUP_SOFTWARE) | (request->thread_scope ? 0 : GROUP_KIND(GROUP_HARDWARE));
    int tid = request->system_wide ? -1 : capture->workload.pid;
    if (capture_is_attached(request) ? attach_open(&capture->attachment, counters, error) < 0
                                     : counters_open(counters, tid, kinds, 1, error) < 0)
        return -1;
    return request->thread_scope ? 0
                                 : counters_open(counters, -1, GROUP_KIND(GROUP_UNCORE), 1, error);
}

static int tap_open(struct capture *capture, struct error *error)
{
    const struct capture_request *request = &capture->request;
    static const id_list none;
    struct capture_target target = {
        .tids = request->system_wide      ? &none
                : counts_command(request) ? &capture->command_pid
                                          : &capture->attachment.opened,
        .cpus = request->cpus,
        .system_wide = request->system_wide,
        .inherit = capture->counters.inheritance != INHERIT_NOTHING,
        .threads_only = capture->counters.inheritance == INHERIT_THREADS,
        .awaits_exec = counts_command(request),
    };
    return request->tap
               ? request->tap->open(request->tap->context, &target, &capture->tap_fd, error)
               : 0;
}

/* The time for which the command stands still here is not part of its run. */
static int breakpoints_set(struct capture *capture, struct error *error)
{
    struct counters *counters = &capture->counters;
    pid_t pid = capture->workload.pid;
    if (tracee_run_to_entry(pid, error) < 0)
        return -1;
    int64_t stopped_ns = clock_ns(CLOCK_MONOTONIC);
    if (attach_find_functions(counters, pid, capture->request.find, error) < 0)
        return -1;
    if (!capture->request.thread_scope &&
        counters_open(counters, pid, GROUP_KIND(GROUP_BREAKPOINT), 1, error) < 0)
        return -1;
    counters_start(counters);
    if (counters_read(counters, NULL))
        capture->cpu_before_breakpoints_ns =
            read_layout_fold(&counters->layout, counters->words, NULL);
    capture->workload.exec_ns += clock_ns(CLOCK_MONOTONIC) - stopped_ns;
    tracee_release(pid);
    return 0;
}

static int command_launch(struct capture *capture, struct error *error)
{
    struct workload *workload = &capture->workload;
    bool traced = plan_has(capture->request.plan, GROUP_BREAKPOINT);
    if (traced && tracee_seize(workload->pid, error) < 0)
        return -1;
    if (!capture->request.no_inherit)
        orphans_adopt(&capture->orphans, workload->pid, capture->socket_dir.dir_cleaner.pid);
    if (!traced)
        counters_start(&capture->counters);
    workload_release(workload);
    if (workload_await_exec(workload, error) < 0 || (traced && breakpoints_set(capture, error) < 0))
        return -1;
    capture->meter.origin_ns = workload->exec_ns;
    interval_reader_start(&capture->meter);
    return 0;
}

static int bystander_launch(struct capture *capture, struct error *error)
{
    counters_start(&capture->counters);
    capture->meter.origin_ns = clock_ns(CLOCK_MONOTONIC);
    interval_reader_start(&capture->meter);
    if (!interval_reader_read(&capture->meter))
        return error_set(error, "cannot read the counters of the target; try again");
    interval_reader_zero(&capture->meter);
    if (!capture->request.path)
        return 0;
    workload_release(&capture->workload);
    return workload_await_exec(&capture->workload, error);
}

/* getrusage tells of a command only when it has ended; edges before that need /proc. */
static void usage_prepare(struct capture *capture)
{
    const struct capture_request *request = &capture->request;
    bool live = !counts_command(request) || request->delay_ns || request->length_ns ||
                request->remote->command_fd >= 0 || request->no_inherit;
    for (size_t i = 0; i < request->plan->events.count; i++) {
        if (!request->plan->events.items[i].usage)
            continue;
        if (request->cpus->count)
            channel_demote(&capture->channels[i], METRIC_DENIED,
                           "without privilege it cannot be counted for chosen CPUs");
        capture->channels[i].at_end_only = !live;
        capture->minds_company = counts_command(request) && !request->thread_scope &&
                                 !request->no_marks && !request->no_inherit;
        if (live) {
            capture->meter.watched_pids =
                counts_command(request) ? &capture->command_pid : request->pids;
            capture->meter.watched_tids = request->tids;
            capture->meter.descendants = !request->no_inherit;
        }
    }
}

static void channels_adjust(struct capture *capture)
{
    const struct capture_request *request = &capture->request;
    struct read_layout own = {0};
    counters_lay_out(&capture->counters, &own, 0, ~GROUP_KIND(GROUP_UNCORE));
    read_layout_seal(&own, request->plan->events.count);
    bool *placed = xcalloc(request->plan->events.count, sizeof *placed);
    ARRAY_EACH (slot, request->thread_scope ? &own.slots : &capture->counters.layout.slots) {
        ARRAY_EACH (member, &slot->group->members) {
            if (member->event == PLAN_NO_EVENT || placed[member->event])
                continue;
            placed[member->event] = true;
            struct channel *channel = &capture->channels[member->event];
            channel->marks_only = request->thread_scope && slot->group->kind != GROUP_SOFTWARE;
            if (!request->system_wide && read_layout_is_skewed(&own, member->event))
                channel->slack_ns = READ_SKEW_NS;
        }
    }
    for (size_t i = 0; i < request->plan->events.count; i++) {
        if (!placed[i] && !request->plan->events.items[i].usage)
            channel_demote(&capture->channels[i], METRIC_NOT_COUNTED,
                           "it cannot be counted for these CPUs or threads");
        if (capture->attachment.doubtful)
            channel_demote(&capture->channels[i], METRIC_ESTIMATED,
                           "threads kept starting during the attach, and some may be missing");
    }
    free(placed);
    read_layout_free(&own);
}

/* A thread cannot count uncore events, and there are too few breakpoints to set each twice. */
static bool thread_windows_fit(const struct capture_request *request)
{
    return request->thread_windows && counts_command(request) && !request->no_inherit &&
           !request->cpus->count && !plan_has(request->plan, GROUP_UNCORE) &&
           !plan_has(request->plan, GROUP_BREAKPOINT);
}

static enum inheritance inheritance_of(const struct capture_request *request)
{
    if (!request->no_inherit)
        return INHERIT_ALL;
    return request->tids->count && !request->pids->count ? INHERIT_NOTHING : INHERIT_THREADS;
}

int capture_start(struct capture *capture, const struct capture_request *request,
                  const struct capture_sink *sink, struct error *error)
{
    const struct plan *plan = request->plan;
    *capture = (struct capture){
        .request = *request,
        .channels = channels_create(plan, request->pass),
        .complete = true,
        .attachment = {request->pids, request->tids, request->find},
        .meter = {.counters = &capture->counters,
                  .window_start_ns = request->delay_ns,
                  .window_end_ns =
                      request->length_ns ? request->delay_ns + request->length_ns : INT64_MAX,
                  .keeps_rows =
                      request->rows && (!counts_command(request) || request->cpus->count)},
        .tap_fd = -1,
        .sink = sink,
    };
    capture->counters = (struct counters){plan,
                                          request->pass,
                                          capture->channels,
                                          request->cpus,
                                          inheritance_of(request),
                                          counts_command(request),
                                          xcalloc(plan->events.count, sizeof(uint64_t))};
    usage_prepare(capture);
    if ((request->path && command_prepare(capture, error) < 0) || groups_open(capture, error) < 0 ||
        tap_open(capture, error) < 0)
        return -1;
    struct agent_server_setup terms = {.counters = &capture->counters,
                                       .thread_scope = request->thread_scope,
                                       .thread_windows = thread_windows_fit(request),
                                       .no_marks = request->no_marks,
                                       .only_pid = request->no_inherit && !request->thread_scope &&
                                                           counts_command(request)
                                                       ? capture->workload.pid
                                                       : 0,
                                       .origin_ns = &capture->meter.origin_ns,
                                       .sink = &capture->relay};
    if (capture->socket_dir.path &&
        agent_server_open(&capture->agents, capture->socket_dir.listen_fd, &terms, error) < 0)
        return -1;
    if ((counts_command(request) ? command_launch : bystander_launch)(capture, error) < 0)
        return -1;
    channels_adjust(capture);
    if (request->tap)
        request->tap->start(request->tap->context, capture->meter.origin_ns);
    return 0;
}

void capture_free(struct capture *capture)
{
    agent_server_close(&capture->agents);
    socket_dir_close(&capture->socket_dir);
    workload_free(&capture->workload);
    orphans_free(&capture->orphans);
    other_processes_free(&capture->company);
    interval_reader_free(&capture->meter);
    counters_close(&capture->counters);
    free(capture->counters.addresses);
    array_free(&capture->attachment.opened);
    array_free(&capture->command_pid);
    channels_free(capture->channels, capture->request.plan->events.count);
}
