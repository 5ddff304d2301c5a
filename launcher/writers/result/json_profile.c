#include "writers/result/json_profile.h"

#include "model/sampling/profile.h"
#include "model/sampling/thread_states.h"
#include "writers/text/json_value.h"

#include <inttypes.h>

json_t *json_count(uint64_t count)
{
    return json_integer(count > INT64_MAX ? INT64_MAX : (json_int_t)count);
}

static json_t *name_json(const struct profile *profile, const char *name)
{
    return name ? json_integer(profile_name_find(profile, name)) : json_null();
}

static json_t *frame_json(const struct profile *profile, struct frame frame)
{
    json_t *json = json_pack(
        "[oooo]", name_json(profile, frame.object), name_json(profile, frame.symbol),
        json_sprintf("0x%" PRIx64, frame.address), json_sprintf("0x%" PRIx64, frame.offset));
    if (frame.file) {
        json_push(json, name_json(profile, frame.file));
        json_push(json, json_integer(frame.line));
    }
    return json;
}

static json_t *stack_json(const struct stack *stack, struct sample_sum sum)
{
    json_t *json = json_pack("[Iioo]", (json_int_t)stack->thread, stack->tid,
                             json_count(sum.samples), json_count(sum.weight));
    for (size_t level = 0; level < stack->depth; level++)
        json_push(json, json_integer(stack->frames[level]));
    return json;
}

void json_profile_put_caveats(json_t *object, const struct profile *profile)
{
    if (profile->simulated) {
        json_put(object, "simulated", json_true());
    } else {
        json_put(object, "lost", json_count(profile->lost));
        json_put(object, "throttled", json_count(profile->throttled));
    }
    json_put(object, "user_only", json_boolean(profile->user_only));
}

static json_t *profile_json(const struct profile *profile)
{
    json_t *names = json_array(), *frames = json_array(), *stacks = json_array();
    ARRAY_EACH (name, &profile->names.keys)
        json_push(names, json_text(name->bytes));
    for (uint32_t id = 0; id < profile->frames.keys.count; id++)
        json_push(frames, frame_json(profile, profile_frame(profile, id)));
    for (size_t i = 0; i < profile->sums.count; i++)
        json_push(stacks, stack_json(profile_stack(profile, i), profile->sums.items[i]));
    json_t *json = json_object();
    json_put_text(json, "event", profile->event);
    if (profile->frequency_hz)
        json_put(json, "frequency_hz", json_count(profile->frequency_hz));
    if (!profile->simulated)
        json_put(json, "samples", json_count(profile->total.samples));
    json_put(json, "weight", json_count(profile->total.weight));
    json_profile_put_caveats(json, profile);
    if (profile->unsampled_ops > 0)
        json_put(json, "unsampled_ops", json_real(profile->unsampled_ops));
    json_put(json, "names", names);
    json_put(json, "frames", frames);
    json_put(json, "stacks", stacks);
    return json;
}

static json_t *shares_json(const double *shares)
{
    json_t *json = json_object();
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        json_put(json, thread_state_names[state], json_figure(shares[state]));
    return json;
}

static json_t *thread_json(const struct thread_times *thread, int64_t longest_ns)
{
    json_t *runs = json_object();
    ARRAY_EACH (cpu, &thread->cpus) {
        char key[16];
        snprintf(key, sizeof key, "%" PRIu32, cpu->cpu);
        json_put(runs, key, json_count(cpu->runs));
    }
    struct thread_shares shares = thread_times_shares(thread, longest_ns);
    return json_pack("{si so so* sI sI sI sI so so so}", "tid", thread->tid, "name",
                     json_text(thread->name), "other", thread->other ? json_true() : NULL,
                     "running_ns", (json_int_t)thread->state_ns[THREAD_RUNNING], "queued_ns",
                     (json_int_t)thread->state_ns[THREAD_QUEUED], "sleeping_ns",
                     (json_int_t)thread->state_ns[THREAD_SLEEPING], "start_ns",
                     (json_int_t)thread->start_ns, "runs_by_cpu", runs, "absolute",
                     shares_json(shares.absolute), "relative", shares_json(shares.relative));
}

json_t *json_thread_states(const struct thread_states *states, bool runqueue_only)
{
    json_t *threads = json_array();
    int64_t longest_ns = thread_states_longest_ns(states);
    thread_list ranked = thread_states_ranked(states, runqueue_only);
    ARRAY_EACH (thread, &ranked)
        json_push(threads, thread_json(*thread, longest_ns));
    array_free(&ranked);
    return json_pack("{so* so}", "lost", states->lost ? json_count(states->lost) : NULL, "threads",
                     threads);
}

void json_profile_write(json_t *object, const struct benchmark *benchmark)
{
    if (benchmark->hot)
        json_put(object, "hot", profile_json(benchmark->hot));
    if (benchmark->threads)
        json_put(object, "threads", json_thread_states(benchmark->threads, false));
}
