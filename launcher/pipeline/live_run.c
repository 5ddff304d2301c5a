#include "pipeline/live_run.h"

#include "pipeline/no_marks_hint.h"

enum { WARNINGS_MAX = 200 };

struct live_sink {
    struct run_analysis *analysis;
    struct result *result;
};

static void sink_interval(void *context, const struct interval *interval)
{
    run_analysis_interval(((struct live_sink *)context)->analysis, interval);
}

static void sink_mark(void *context, const struct mark *mark)
{
    run_analysis_mark(((struct live_sink *)context)->analysis, mark);
}

static void sink_writer_exit(void *context, uint32_t writer)
{
    run_analysis_writer_exit(((struct live_sink *)context)->analysis, writer);
}

static void sink_share(void *context, const char *name, size_t event, double count)
{
    run_analysis_share(((struct live_sink *)context)->analysis, name, event, count);
}

static void sink_warning(void *context, const char *text)
{
    struct result *result = ((struct live_sink *)context)->result;
    result_warn(result, "%s",
                result->warnings.count < WARNINGS_MAX ? text : "further warnings were left out");
}

static enum scope scope_of(const struct measure_options *options)
{
    if (options->system_wide)
        return SCOPE_SYSTEM;
    if (options->scope == SCOPE_THREAD || (options->tids.count && !options->pids.count))
        return SCOPE_THREAD;
    return options->no_inherit ? SCOPE_PROCESS : SCOPE_TREE;
}

static void run_record(const struct live_setup *setup, const struct capture *capture,
                       struct run_analysis *analysis, struct result *result, bool failed)
{
    const struct workload *workload = &capture->workload;
    struct run *run = run_analysis_finish(analysis, result, failed);
    if (setup->path) {
        run->exit_code = workload->exit_code;
        run->signal = workload->signal;
    }
    /* A process starts with the peak of the copy of the launcher that it was before its exec. */
    if (!capture_is_attached(&setup->request) &&
        workload->at_exit.ru_maxrss > workload->before_exec.ru_maxrss)
        run->max_rss_bytes = (double)workload->at_exit.ru_maxrss * 1024;
    if (capture->socket_dir.path && !setup->request.no_marks && result->runs.count == 1)
        no_marks_hint_add(result, setup->path, setup->options->agent,
                          socket_dir_was_missed(&capture->socket_dir),
                          run_analysis_marked(analysis));
}

static int run_follow(struct live_setup *setup, struct capture *capture, struct live_sink *sink,
                      bool warmup, bool *failed, struct error *error)
{
    struct run_setup run_setup = {
        .rules = &setup->rules,
        .channels = capture->channels,
        .channel_count = setup->plan.events.count,
        .scope = scope_of(setup->options),
        .attached = capture_is_attached(&setup->request),
        .cpus = setup->subject->result.host.cpus,
        .listener = capture->request.tap ? sampling_listener(setup->sampling) : NULL};
    sink->analysis = run_analysis_create(&run_setup);
    capture_follow(capture);

    const struct workload *workload = &capture->workload;
    setup->subject->status = workload->signal ? 128 + workload->signal : workload->exit_code;
    bool excused = setup->options->ignore_failure && !workload->signal;
    *failed = !capture->complete || (setup->subject->status != 0 && !excused);
    if (excused)
        setup->subject->status = 0;
    run_record(setup, capture, sink->analysis, sink->result, *failed);
    bool unmarked = setup->rules.edges == EDGES_MARKED && !run_analysis_marked(sink->analysis);
    bool fell_short = run_analysis_fell_short(sink->analysis);
    run_analysis_free(sink->analysis);
    if (unmarked && setup->subject->status == 0)
        return error_set(error, "--edges marked: the command made no mark; call perfwrap_begin and "
                                "perfwrap_end in it, or add --agent for a harness");
    *failed |= fell_short && !warmup;
    return 0;
}

int live_run(struct live_setup *setup, size_t pass, bool warmup, bool *failed, struct error *error)
{
    struct result unmeasured, *result = &setup->subject->result;
    result_init(&unmeasured);
    struct live_sink live = {.result = warmup ? &unmeasured : result};
    struct capture_sink sink = {&live,        sink_interval, sink_mark, sink_writer_exit,
                                sink_warning, sink_share};
    struct capture_request request = setup->request;
    request.pass = pass;
    request.tap = setup->sampling && !warmup ? sampling_get_hooks(setup->sampling) : NULL;

    struct capture capture;
    int outcome = capture_start(&capture, &request, &sink, error);
    if (outcome == 0)
        outcome = run_follow(setup, &capture, &live, warmup, failed, error);
    else if (!capture.workload.pid)
        setup->subject->status = capture.workload.exit_code;
    capture_free(&capture);
    result_free(&unmeasured);
    if (outcome == 0 && *failed && warmup)
        result_warn(result, "a warm-up run failed, so nothing was measured");
    result->complete &= outcome == 0 && !*failed;
    return outcome;
}
