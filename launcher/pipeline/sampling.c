#include "pipeline/sampling.h"

#include "analysis/sampling/sample_windows.h"
#include "analysis/sampling/warnings.h"
#include "capture/sampling/stream.h"
#include "model/event_name.h"
#include "pipeline/symbolize.h"

#include <inttypes.h>

/* Above this, a count without samples is more than chance. */
#define UNSEEN_SHARE_MAX 0.3

struct sampling {
    struct sampling_hooks tap;
    struct window_listener listener;
    const struct window_rules *rules;
    struct task_plan plan;
    struct symbolizer symbolizer;
    struct task_stream_health all_runs;
    bool system_wide, missed_thread;
    uint64_t stretches; /* in which a marked window counted */

    /* Of the latest run. */
    struct task_stream *stream;
    struct sample_windows *windows;
    int64_t origin_ns;
    struct task_stream_health health;
};

static void run_forget(struct sampling *profiling)
{
    task_stream_close(profiling->stream);
    symbolizer_end_run(&profiling->symbolizer);
    sample_windows_free(profiling->windows);
    profiling->stream = NULL;
    profiling->windows = NULL;
}

static int64_t time_sum(int64_t a_ns, int64_t b_ns)
{
    return b_ns > INT64_MAX - a_ns ? INT64_MAX : a_ns + b_ns;
}

static int tap_open(void *context, const struct capture_target *target, int *wake_fd,
                    struct error *error)
{
    struct sampling *profiling = context;
    run_forget(profiling);
    profiling->system_wide = target->system_wide;
    if (task_stream_open(&profiling->stream, &profiling->plan, target, wake_fd, error) == 0)
        return 0;
    run_forget(profiling);
    return -1;
}

static void tap_start(void *context, int64_t origin_ns)
{
    struct sampling *profiling = context;
    const struct window_rules *rules = profiling->rules;
    int64_t start_ns = time_sum(origin_ns, rules->delay_ns);
    int64_t end_ns = rules->length_ns ? time_sum(start_ns, rules->length_ns) : INT64_MAX;
    profiling->origin_ns = origin_ns;
    profiling->windows = sample_windows_create(profiling->plan.request.states, start_ns, end_ns);
}

static void tap_collect(void *context)
{
    struct sampling *profiling = context;
    task_stream_collect(profiling->stream);
}

static void tap_advance(void *context, int64_t time_ns)
{
    struct sampling *profiling = context;
    int64_t until_ns = time_sum(profiling->origin_ns, time_ns);
    for (const struct task_record *record;
         (record = task_stream_next(profiling->stream, until_ns));)
        sample_windows_record(profiling->windows, record);
    symbolizer_catch_up(&profiling->symbolizer, sample_windows_processes(profiling->windows));
}

static void tap_close(void *context, int64_t end_ns)
{
    struct sampling *profiling = context;
    if (profiling->stream && profiling->windows) {
        tap_advance(profiling, end_ns);
        sample_windows_finish(profiling->windows, time_sum(profiling->origin_ns, end_ns));
        struct task_stream_health *all = &profiling->all_runs, *run = &profiling->health;
        *run = task_stream_health(profiling->stream);
        all->lost += run->lost;
        all->throttled += run->throttled;
        all->evicted |= run->evicted;
        all->wakes_unseen |= run->wakes_unseen;
        profiling->missed_thread |= sample_windows_missed_thread(profiling->windows);
    }
    task_stream_close(profiling->stream);
    profiling->stream = NULL;
}

static void *window_open(void *context, uint32_t benchmark)
{
    struct sampling *profiling = context;
    return sample_windows_open(profiling->windows, benchmark);
}

static void window_start(void *context, void *window, int32_t tid, int64_t time_ns)
{
    struct sampling *profiling = context;
    profiling->stretches++;
    sample_windows_start(profiling->windows, window, tid, time_sum(profiling->origin_ns, time_ns));
}

static void window_stop(void *context, void *window, int32_t tid, int64_t time_ns)
{
    struct sampling *profiling = context;
    sample_windows_stop(profiling->windows, window, tid, time_sum(profiling->origin_ns, time_ns));
}

static void window_close(void *context, void *window, bool kept)
{
    struct sampling *profiling = context;
    sample_windows_close(profiling->windows, window, kept);
}

static void benchmark_restart(void *context, uint32_t benchmark)
{
    struct sampling *profiling = context;
    sample_windows_restart(profiling->windows, benchmark);
}

static void samples_publish(struct sampling *profiling, const struct raw_stacks *samples,
                            struct benchmark *into)
{
    const struct task_plan *plan = &profiling->plan;
    struct profile *run = profile_create(plan->request.event);
    run->stack_limit = 0; /* the merge then lets the lightest stacks overflow, not the latest */
    run->frequency_hz = plan->request.frequency_hz;
    run->user_only = plan->user_only;
    run->lost = profiling->health.lost;
    run->throttled = profiling->health.throttled;
    symbolizer_apply(&profiling->symbolizer, samples, run);
    profile_merge(&into->hot, run);
    profile_free(run);
}

static void benchmark_publish(void *context, uint32_t benchmark, struct benchmark *into)
{
    struct sampling *profiling = context;
    const struct gathering *gathered = sample_windows_gathered(profiling->windows, benchmark);
    if (profiling->plan.request.samples)
        samples_publish(profiling, &gathered->samples, into);
    if (profiling->plan.request.states) {
        if (!into->threads)
            into->threads = thread_states_create();
        into->threads->lost += profiling->health.lost;
        state_times_publish(&gathered->threads, into->threads);
    }
}

int sampling_create(struct sampling **created, const struct sampling_options *options,
                    const struct window_rules *rules, struct error *error)
{
    *created = NULL;
    if (!options->hot && !options->threads)
        return 0;
    struct sampling *profiling = xcalloc(1, sizeof *profiling);
    *profiling = (struct sampling){
        .tap = {profiling, tap_open, tap_start, tap_collect, tap_advance, tap_close},
        .listener = {profiling, window_open, window_start, window_stop, window_close,
                     benchmark_restart, benchmark_publish},
        .rules = rules,
    };
    struct task_request request = {options->hot, options->hot && options->stacks, options->threads,
                                   options->event, options->frequency};
    if (task_plan_build(&profiling->plan, &request, error) < 0) {
        sampling_free(profiling);
        return -1;
    }
    *created = profiling;
    return 0;
}

void sampling_reserve(struct sampling *profiling, bool reserved)
{
    if (profiling)
        (reserved ? task_plan_reserve : task_plan_release)(&profiling->plan);
}

const struct sampling_hooks *sampling_get_hooks(struct sampling *profiling)
{
    return profiling ? &profiling->tap : NULL;
}

const struct window_listener *sampling_listener(struct sampling *profiling)
{
    return profiling ? &profiling->listener : NULL;
}

static void unseen_warn(const struct sampling *profiling, struct result *result)
{
    const struct task_plan *plan = &profiling->plan;
    const struct task_stream_health *health = &profiling->all_runs;
    if (!plan->request.samples)
        return;
    /* A clock's count, unlike its samples, covers both modes and idle CPUs. */
    bool comparable = !(plan->clock && (plan->one_mode || profiling->system_wide)) &&
                      !health->lost && !health->throttled && !health->evicted;
    char *event = event_name_canonical(plan->clock ? "task-clock" : plan->request.event);
    double share = comparable ? sampling_unseen_share(result, event, profiling->stretches) : NAN;
    char *figure = xasprintf("about %.0f%% of %s has no samples", 100 * share, event);
    bool kernel_explains = plan->user_only && plan->clock && !isnan(share);
    if (plan->user_only)
        result_warn(result,
                    "--hot does not see the kernel%s%s; run as root, or set "
                    "kernel.perf_event_paranoid to 1",
                    kernel_explains ? ", and " : "", kernel_explains ? figure : "");
    if (!kernel_explains && share > UNSEEN_SHARE_MAX)
        result_warn(result,
                    "%s, so --hot's costs per operation are too low; raise --frequency if threads "
                    "are short-lived%s",
                    figure, plan->hardware ? ", or use --hot=cpu-clock" : "");
    free(figure);
    free(event);
}

static void health_warn(const struct sampling *profiling, struct result *result)
{
    const struct task_stream_health *health = &profiling->all_runs;
    const struct task_request *request = &profiling->plan.request;
    if (health->lost)
        result_warn(
            result,
            "the kernel lost %" PRIu64 " records because perfwrap could not keep up, so %s; %s",
            health->lost, request->samples ? "samples are missing" : "some thread states are wrong",
            request->samples ? "sample less often, with --frequency" : "leave it a free CPU");
    if (health->throttled)
        result_warn(result,
                    "the kernel throttled sampling %" PRIu64 " times, so samples are missing; "
                    "lower --frequency",
                    health->throttled);
    if (health->evicted)
        result_warn(result, "sampling found no free counter and stopped, so samples are missing; "
                            "stop whatever else uses the PMU, or use --hot=cpu-clock");
    if (health->wakes_unseen)
        result_warn(result, "a thread's wait for a CPU after a wake-up counts as sleep, since no "
                            "/proc/PID/schedstat could be read; run as root with tracefs mounted");
    if (profiling->missed_thread)
        result_warn(result,
                    "a marking thread has no samples or states: it was not followed, or is in "
                    "another pid namespace; use --scope tree");
}

void sampling_finish(struct sampling *profiling, struct result *result)
{
    if (!profiling)
        return;
    run_forget(profiling);
    health_warn(profiling, result);
    unseen_warn(profiling, result);
    ARRAY_EACH (problem, &profiling->symbolizer.problems)
        result_warn(result, "%s", *problem);
    sampling_warn_of_queueing(result);
}

void sampling_free(struct sampling *profiling)
{
    if (!profiling)
        return;
    run_forget(profiling);
    symbolizer_free(&profiling->symbolizer);
    task_plan_free(&profiling->plan);
    free(profiling);
}
