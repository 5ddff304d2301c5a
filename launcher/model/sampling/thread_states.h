/* How long each thread ran, waited for a CPU and slept. */
#pragma once

#include "base/intern.h"
#include "model/limits.h"

enum { THREADS_MAX = 4096, THREAD_CPU_MAX = INT32_MAX };

enum thread_state { THREAD_RUNNING, THREAD_QUEUED, THREAD_SLEEPING, THREAD_STATE_COUNT };

extern const char *const thread_state_names[]; /* ends with NULL */

struct cpu_runs {
    uint32_t cpu;
    uint64_t runs; /* how often the thread was put on it */
};

struct thread_times {
    int32_t tid;
    char *name;
    bool other;                           /* the sum of the threads past the limit */
    int64_t state_ns[THREAD_STATE_COUNT]; /* not negative */
    int64_t start_ns;                     /* of the windows, before it was there */
    ARRAY(struct cpu_runs) cpus;          /* in the order of their numbers */
};

struct thread_states {
    size_t limit;  /* past this many, new threads are summed as [other]; 0: no limit */
    uint64_t lost; /* scheduler records that the kernel dropped */
    ARRAY(struct thread_times) threads;
    struct intern identities; /* of the threads, in their order */
};

/* Empty, and limited to THREADS_MAX. */
struct thread_states *thread_states_create(void);
void thread_states_free(struct thread_states *states);

/* Finds the thread of that tid and name, or adds it. Pointers to the other threads expire. */
struct thread_times *thread_states_get(struct thread_states *states, int32_t tid, const char *name);
struct thread_times *thread_states_other(struct thread_states *states);

/* Adds from to *into, which is created if it is NULL. */
void thread_states_merge(struct thread_states **into, const struct thread_states *from);

/* The longest total of any one thread. */
int64_t thread_states_longest_ns(const struct thread_states *states);

/* For a source that does not tell when threads were born: takes each to have lived to the end. */
void thread_states_infer_starts(struct thread_states *states);

/* Adds another's times, start and runs. [other] has no start. */
void thread_times_merge(struct thread_times *sum, const struct thread_times *times);
void thread_times_add(struct thread_times *thread, enum thread_state state, int64_t duration_ns);
void thread_times_add_runs(struct thread_times *thread, uint32_t cpu, uint64_t runs);
int64_t thread_times_total_ns(const struct thread_times *thread);

/* From 0 to 1; NAN where there is no time to divide by, and for the absolute ones of [other]. */
struct thread_shares {
    double absolute[THREAD_STATE_COUNT]; /* of the longest total, with the rest of it as sleep */
    double relative[THREAD_STATE_COUNT]; /* of the thread's own total */
};

struct thread_shares thread_times_shares(const struct thread_times *thread, int64_t longest_ns);

typedef ARRAY(const struct thread_times *) thread_list;

/* The longest running first; with runqueue_only, not those that only slept. The caller frees the
 * list. */
thread_list thread_states_ranked(const struct thread_states *states, bool runqueue_only);
