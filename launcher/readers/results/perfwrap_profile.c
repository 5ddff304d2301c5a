/* A benchmark's samples and thread states. */
#include "base/number.h"
#include "model/sampling/profile.h"
#include "model/sampling/thread_states.h"
#include "readers/results/perfwrap.h"

enum { STACK_THREAD, STACK_TID, STACK_SAMPLES, STACK_WEIGHT, STACK_FRAMES };

static bool position_read(const json_t *json, size_t count, uint64_t *position)
{
    return json_count_of(json, position) && *position < count;
}

static bool name_read(const json_t *json, const json_t *names, const char **name)
{
    uint64_t position;
    *name = NULL;
    if (position_read(json, json_array_size(names), &position))
        *name = json_string_value(json_array_get(names, position));
    return *name || json_is_null(json);
}

static bool address_read(const json_t *json, uint64_t *address)
{
    return json_is_string(json) && number_parse_unsigned(json_string_value(json), 0, address);
}

static bool source_line_read(const json_t *json, const json_t *names, struct frame *frame)
{
    int64_t line;
    if (!name_read(json_array_get(json, 4), names, &frame->file) ||
        !json_integer_of(json_array_get(json, 5), 0, UINT32_MAX, &line))
        return false;
    frame->line = (uint32_t)line;
    return true;
}

static bool frame_read(const json_t *json, const json_t *names, struct frame *frame)
{
    return name_read(json_array_get(json, 0), names, &frame->object) &&
           name_read(json_array_get(json, 1), names, &frame->symbol) &&
           address_read(json_array_get(json, 2), &frame->address) &&
           address_read(json_array_get(json, 3), &frame->offset) &&
           (json_array_size(json) == 4 || source_line_read(json, names, frame));
}

/* The profile's ids for the positions in the file, which may hold a name or a frame twice. */
struct id_translation {
    uint32_t *names, *frames;
    size_t name_count, frame_count;
};

static int tables_read(const json_t *names, const json_t *frames, struct profile *profile,
                       struct id_translation *ids, struct error *error)
{
    for (size_t i = 0; i < ids->name_count; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            return error_set(error, "names[%zu] must be a string", i);
        ids->names[i] = profile_name_id(profile, name);
    }
    for (size_t i = 0; i < ids->frame_count; i++) {
        struct frame frame = {0};
        if (!frame_read(json_array_get(frames, i), names, &frame))
            return error_set(
                error,
                "frames[%zu] must hold two positions in names and two hex strings, then "
                "perhaps a position in names and a line",
                i);
        ids->frames[i] = profile_frame_id(profile, &frame);
    }
    return 0;
}

static bool stack_read(const json_t *json, const struct id_translation *ids, struct stack *stack,
                       struct sample_sum *sum)
{
    uint64_t position;
    size_t size = json_array_size(json);
    int64_t tid;
    if (size > STACK_FRAMES + PROFILE_DEPTH_MAX ||
        !position_read(json_array_get(json, STACK_THREAD), ids->name_count, &position) ||
        !json_integer_of(json_array_get(json, STACK_TID), INT32_MIN, INT32_MAX, &tid) ||
        !json_count_of(json_array_get(json, STACK_SAMPLES), &sum->samples) ||
        !json_count_of(json_array_get(json, STACK_WEIGHT), &sum->weight))
        return false;
    stack->thread = ids->names[position];
    stack->tid = (int32_t)tid;
    stack->depth = 0;
    for (size_t i = STACK_FRAMES; i < size; i++) {
        if (!position_read(json_array_get(json, i), ids->frame_count, &position))
            return false;
        stack->frames[stack->depth++] = ids->frames[position];
    }
    return true;
}

static int stacks_read(const json_t *json, struct profile *profile, struct error *error)
{
    const json_t *names = json_object_get(json, "names"), *frames = json_object_get(json, "frames");
    const json_t *stacks = json_object_get(json, "stacks");
    if (!json_is_array(names) || !json_is_array(frames) || !json_is_array(stacks))
        return error_set(error, "names, frames and stacks must be arrays");
    struct id_translation ids = {.name_count = json_array_size(names),
                                 .frame_count = json_array_size(frames)};
    ids.names = xcalloc(ids.name_count, sizeof *ids.names);
    ids.frames = xcalloc(ids.frame_count, sizeof *ids.frames);
    struct stack *stack = stack_create();
    int status = tables_read(names, frames, profile, &ids, error);
    for (size_t i = 0; status == 0 && i < json_array_size(stacks); i++) {
        struct sample_sum sum;
        if (stack_read(json_array_get(stacks, i), &ids, stack, &sum))
            profile_count(profile, stack, sum);
        else
            status = error_set(error,
                               "stacks[%zu] must hold a position in names, a tid, samples, a "
                               "weight and at most %d positions in frames",
                               i, PROFILE_DEPTH_MAX);
    }
    free(stack);
    free(ids.names);
    free(ids.frames);
    return status;
}

static int profile_read(const json_t *json, struct profile **into, struct error *error)
{
    const char *event = json_get_text(json, "event");
    if (!event)
        return error_set(error, "event must be a string");
    struct profile *profile = *into = profile_create(event);
    profile->user_only = json_is_true(json_object_get(json, "user_only"));
    profile->simulated = json_is_true(json_object_get(json, "simulated"));
    if (json_read_figure(json, "unsampled_ops", 0, INFINITY, &profile->unsampled_ops, error) < 0 ||
        json_read_count(json, "frequency_hz", &profile->frequency_hz, error) < 0 ||
        json_read_count(json, "lost", &profile->lost, error) < 0 ||
        json_read_count(json, "throttled", &profile->throttled, error) < 0)
        return -1;
    return stacks_read(json, profile, error);
}

static int runs_read(json_t *json, struct thread_times *thread, struct error *error)
{
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        uint64_t cpu, runs;
        if (!number_parse_unsigned(json_object_iter_key(at), 10, &cpu) || cpu > THREAD_CPU_MAX ||
            !json_count_of(json_object_iter_value(at), &runs))
            return error_set(error, "runs_by_cpu must give a count for each CPU's number");
        thread_times_add_runs(thread, (uint32_t)cpu, runs);
    }
    return 0;
}

static int thread_read(const json_t *json, struct thread_states *states, struct error *error)
{
    static const char *const keys[] = {"running_ns", "queued_ns", "sleeping_ns", NULL};
    const char *name = json_get_text(json, "name");
    int64_t tid;
    uint64_t duration_ns = 0;
    if (!name || !json_integer_of(json_object_get(json, "tid"), INT32_MIN, INT32_MAX, &tid))
        return error_set(error, "name must be a string and tid a whole number");
    if (json_require(json, keys, error) < 0)
        return -1;
    struct thread_times *thread = json_is_true(json_object_get(json, "other"))
                                      ? thread_states_other(states)
                                      : thread_states_get(states, (int32_t)tid, name);
    for (int state = 0; state < THREAD_STATE_COUNT; state++) {
        if (json_read_count(json, keys[state], &duration_ns, error) < 0)
            return -1;
        thread_times_add(thread, state, (int64_t)duration_ns);
    }
    if (json_read_count(json, "start_ns", (uint64_t *)&thread->start_ns, error) < 0)
        return -1;
    return runs_read(json_object_get(json, "runs_by_cpu"), thread, error);
}

static int states_read(const json_t *json, struct thread_states **into, struct error *error)
{
    const json_t *threads = json_object_get(json, "threads");
    if (!json_is_array(threads))
        return error_set(error, "threads must be an array");
    struct thread_states *states = *into = thread_states_create();
    states->limit = 0;
    for (size_t i = 0; i < json_array_size(threads); i++)
        if (thread_read(json_array_get(threads, i), states, error) < 0)
            return error_prefix(error, "threads[%zu].", i);
    states->limit = THREADS_MAX;
    /* The schema leaves start_ns optional. */
    if (!json_object_get(json_array_get(threads, 0), "start_ns"))
        thread_states_infer_starts(states);
    return json_read_count(json, "lost", &states->lost, error);
}

int result_json_profiles(const json_t *object, struct benchmark *into, struct error *error)
{
    const json_t *hot = json_object_get(object, "hot");
    const json_t *threads = json_object_get(object, "threads");
    if (hot && !json_is_null(hot) && profile_read(hot, &into->hot, error) < 0)
        return error_prefix(error, "hot.");
    if (threads && !json_is_null(threads) && states_read(threads, &into->threads, error) < 0)
        return error_prefix(error, "threads.");
    return 0;
}
