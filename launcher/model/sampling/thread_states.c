#include "model/sampling/thread_states.h"

#include <math.h>
#include <string.h>

const char *const thread_state_names[] = {"running", "queued", "sleeping", NULL};

struct thread_states *thread_states_create(void)
{
    struct thread_states *states = xcalloc(1, sizeof *states);
    states->limit = THREADS_MAX;
    return states;
}

void thread_states_free(struct thread_states *states)
{
    if (!states)
        return;
    ARRAY_EACH (thread, &states->threads) {
        free(thread->name);
        array_free(&thread->cpus);
    }
    array_free(&states->threads);
    intern_free(&states->identities);
    free(states);
}

static struct thread_times *thread_at(struct thread_states *states, uint32_t id, int32_t tid,
                                      const char *name)
{
    if (id == states->threads.count)
        *array_push(&states->threads) = (struct thread_times){.tid = tid, .name = xstrdup(name)};
    return &states->threads.items[id];
}

struct thread_times *thread_states_other(struct thread_states *states)
{
    struct thread_times *thread =
        thread_at(states, intern_add(&states->identities, "", 0), 0, NAME_OTHER);
    thread->other = true;
    return thread;
}

struct thread_times *thread_states_get(struct thread_states *states, int32_t tid, const char *name)
{
    char *key = xasprintf("%d %s", tid, name);
    bool full = states->limit && states->threads.count >= states->limit;
    uint32_t id = full ? intern_find(&states->identities, key, strlen(key))
                       : intern_add(&states->identities, key, strlen(key));
    free(key);
    return id == INTERN_NONE ? thread_states_other(states) : thread_at(states, id, tid, name);
}

void thread_states_merge(struct thread_states **into, const struct thread_states *from)
{
    if (!*into)
        *into = thread_states_create();
    (*into)->lost += from->lost;
    ARRAY_EACH (thread, &from->threads) {
        struct thread_times *sum = thread->other
                                       ? thread_states_other(*into)
                                       : thread_states_get(*into, thread->tid, thread->name);
        thread_times_merge(sum, thread);
    }
}

int64_t thread_states_longest_ns(const struct thread_states *states)
{
    int64_t longest_ns = 0;
    ARRAY_EACH (thread, &states->threads) {
        if (!thread->other && thread_times_total_ns(thread) > longest_ns)
            longest_ns = thread_times_total_ns(thread);
    }
    return longest_ns;
}

static int64_t duration_sum(int64_t a_ns, int64_t b_ns)
{
    int64_t sum_ns;
    return __builtin_add_overflow(a_ns, b_ns, &sum_ns) ? INT64_MAX : sum_ns;
}

void thread_times_add(struct thread_times *thread, enum thread_state state, int64_t duration_ns)
{
    thread->state_ns[state] = duration_sum(thread->state_ns[state], duration_ns);
}

void thread_times_add_runs(struct thread_times *thread, uint32_t cpu, uint64_t runs)
{
    size_t at = 0;
    for (size_t end = thread->cpus.count; at < end;) {
        size_t middle = at + (end - at) / 2;
        if (thread->cpus.items[middle].cpu < cpu)
            at = middle + 1;
        else
            end = middle;
    }
    if (at == thread->cpus.count || thread->cpus.items[at].cpu != cpu) {
        (void)array_push(&thread->cpus);
        struct cpu_runs *slot = &thread->cpus.items[at];
        memmove(slot + 1, slot, (thread->cpus.count - 1 - at) * sizeof *slot);
        *slot = (struct cpu_runs){.cpu = cpu};
    }
    thread->cpus.items[at].runs += runs;
}

int64_t thread_times_total_ns(const struct thread_times *thread)
{
    int64_t total_ns = 0;
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        total_ns = duration_sum(total_ns, thread->state_ns[state]);
    return total_ns;
}

void thread_times_merge(struct thread_times *sum, const struct thread_times *times)
{
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        thread_times_add(sum, state, times->state_ns[state]);
    if (!sum->other)
        sum->start_ns = duration_sum(sum->start_ns, times->start_ns);
    ARRAY_EACH (cpu, &times->cpus)
        if (cpu->runs)
            thread_times_add_runs(sum, cpu->cpu, cpu->runs);
}

void thread_states_infer_starts(struct thread_states *states)
{
    int64_t longest_ns = thread_states_longest_ns(states);
    ARRAY_EACH (thread, &states->threads)
        thread->start_ns = thread->other ? 0 : longest_ns - thread_times_total_ns(thread);
}

struct thread_shares thread_times_shares(const struct thread_times *thread, int64_t longest_ns)
{
    struct thread_shares shares;
    double total_ns = (double)thread_times_total_ns(thread);
    for (int state = 0; state < THREAD_STATE_COUNT; state++) {
        double time_ns = (double)thread->state_ns[state];
        shares.relative[state] = total_ns > 0 ? time_ns / total_ns : NAN;
        if (state == THREAD_SLEEPING)
            time_ns += (double)longest_ns - total_ns;
        shares.absolute[state] = longest_ns && !thread->other ? time_ns / (double)longest_ns : NAN;
    }
    return shares;
}

static int longer_running_first(const void *left, const void *right)
{
    const struct thread_times *a = *(const struct thread_times *const *)left;
    const struct thread_times *b = *(const struct thread_times *const *)right;
    if (a->state_ns[THREAD_RUNNING] != b->state_ns[THREAD_RUNNING])
        return a->state_ns[THREAD_RUNNING] > b->state_ns[THREAD_RUNNING] ? -1 : 1;
    return a->tid != b->tid ? (a->tid > b->tid) - (a->tid < b->tid) : strcmp(a->name, b->name);
}

thread_list thread_states_ranked(const struct thread_states *states, bool runqueue_only)
{
    thread_list ranked = {0};
    ARRAY_EACH (thread, &states->threads)
        if (!runqueue_only || thread->state_ns[THREAD_RUNNING] || thread->state_ns[THREAD_QUEUED])
            *array_push(&ranked) = thread;
    if (ranked.count)
        qsort(ranked.items, ranked.count, sizeof(void *), longer_running_first);
    return ranked;
}
