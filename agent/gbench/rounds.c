#include "rounds.h"

#include "instances.h"
#include "linkage.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

/* More than the agent keeps, so that it is the one to cut a name and say so. */
#define NAME_SIZE 2048

#define UNKNOWN_LAYOUT                                                                             \
    "Google Benchmark's State is not laid out as in releases 1.5 to 1.9, so its benchmarks are "   \
    "not marked; use one of those, or the marks in perfwrap.h"
#define UNKNOWN_NAMES                                                                              \
    "Google Benchmark does not show its benchmarks' names, so they are not marked; it must be "    \
    "1.5 or later, built for libstdc++ and without -Bsymbolic-functions or link-time optimisation"
#define SHARED_PAUSE                                                                               \
    "%s is left out: it pauses in one thread while others run, which counters of the whole "       \
    "process cannot tell apart; use --scope thread"

/* Set when the first round starts. NULL without a launcher. */
static const struct perfwrap_adapter_api *agent;
static atomic_bool layout_confirmed, given_up;

/* The lock is never taken while a window counts, except to drop that window. */
static struct {
    pthread_mutex_t lock;
    bool attached;
    double warmup_s;
    char name[NAME_SIZE];
    const void *identity;
    struct instance *instance;
    /* Until the threads pass the starting barrier. A round that starts without a new announcement
     * is a MemoryManager's or a ProfilerManager's, and is not reported. */
    atomic_bool announced;
    atomic_bool skipped, paused;
    atomic_int threads;
} current = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The calling thread's share of the round. */
static _Thread_local struct {
    struct instance *instance;   /* NULL where the round is not marked */
    const struct state *looping; /* not while the library pauses or resumes on its own account */
    int64_t iterations;
    bool open, counting;
} own;

/* Under simulation the library's timer shows a time made of instructions, so that it chooses the
 * same iterations in every run. A round that really lasts long, as by sleeping, shows that. */
enum { INSTRUCTION_NS = 10, TIMER_CALL_NS = 1000, LONG_ROUND_S = 5 };

static bool simulated; /* set with the agent */
static _Thread_local struct {
    uint64_t now_ns;
    time_t round_start_s;
} timer;

static time_t real_now_s(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

void perfwrap_gbench_timer_use(bool used)
{
    if (simulated)
        agent->clock_set(used ? timer.now_ns += TIMER_CALL_NS : 0);
}

static void marking_give_up(const char *reason)
{
    if (!atomic_exchange(&given_up, true))
        agent->warn(reason);
}

/* Counters of the whole process would see one thread's barrier calls and paused work while another
 * is in its loop. MeasureProcessCPUTime is how a benchmark says that it hands work to others. */
static bool threads_count_alone(void)
{
    return agent->thread_scope() || (current.threads > 1 && agent->thread_windows() &&
                                     !strstr(own.instance->name, "/process_time"));
}

static void window_open(void)
{
    agent->open(own.instance->name, own.instance->params,
                PERFWRAP_PAUSED | (threads_count_alone() ? PERFWRAP_THREAD : 0));
    own.open = true;
}

static void window_drop(void)
{
    if (own.open)
        agent->discard();
    memset(&own, 0, sizeof own);
}

void perfwrap_gbench_named(const struct string *name, const void *identity)
{
    window_drop(); /* of a benchmark that left its loop early */
    size_t size = name->size < NAME_SIZE ? name->size : NAME_SIZE - 1;
    pthread_mutex_lock(&current.lock);
    memcpy(current.name, name->data, size);
    current.name[size] = '\0';
    current.identity = identity;
    current.instance = NULL;
    current.threads = 0;
    current.skipped = current.paused = false;
    current.announced = true;
    pthread_mutex_unlock(&current.lock);
}

static bool state_is_fresh(const struct state *state)
{
    return !state->remaining && !state->batch_leftover && state->max_iterations > 0 &&
           !state->started && !state->finished;
}

/* With the lock held. Gives the instance if the round is to be marked. */
static struct instance *round_join(const struct state *state, const void *caller)
{
    if (!current.attached) {
        current.attached = true;
        agent = perfwrap_gbench_agent();
        simulated = agent && agent->size >= sizeof *agent && agent->simulated();
        current.warmup_s = perfwrap_gbench_warmup_s(caller);
    }
    if (!agent)
        return NULL;
    if (!current.identity)
        marking_give_up(UNKNOWN_NAMES);
    else if (!state_is_fresh(state))
        marking_give_up(UNKNOWN_LAYOUT);
    if (given_up || !current.announced || current.skipped)
        return NULL;
    if (current.threads++ > 0)
        return current.instance;

    struct instance *instance = perfwrap_gbench_instance(current.name, current.identity);
    if (instance && perfwrap_gbench_supersedes(instance, state->max_iterations, current.warmup_s))
        agent->restart(instance->name, instance->params);
    return current.instance = instance;
}

void perfwrap_gbench_before_start(const struct state *state, const void *caller)
{
    window_drop();
    pthread_mutex_lock(&current.lock);
    own.instance = round_join(state, caller);
    pthread_mutex_unlock(&current.lock);
    if (simulated) {
        agent->instructions();
        timer.round_start_s = real_now_s();
    }
}

/* Only past the barrier are the threads counted and the layout confirmed; once there is a mark, the
 * launcher no longer measures the process instead. The threads' windows overlap however they are
 * scheduled, since none ends before the second barrier. */
void perfwrap_gbench_after_start(const struct state *state)
{
    current.announced = false;
    if (!own.instance)
        return;
    if (state->started != 1 || state->finished || state->remaining != state->max_iterations)
        marking_give_up(UNKNOWN_LAYOUT);
    if (given_up) {
        window_drop();
        return;
    }
    layout_confirmed = true;
    window_open();
    own.iterations = state->max_iterations;
    own.looping = state;
    perfwrap_gbench_after_resume(state);
}

void perfwrap_gbench_after_resume(const struct state *state)
{
    if (own.looping != state || own.counting)
        return;
    own.counting = true;
    agent->resume();
}

static bool window_pause(const struct state *state)
{
    if (own.looping != state || !own.counting)
        return false;
    agent->pause();
    own.counting = false;
    return true;
}

void perfwrap_gbench_before_pause(const struct state *state)
{
    /* Written once, or the threads would fight over its cache line. */
    if (window_pause(state) && !current.paused)
        current.paused = true;
}

void perfwrap_gbench_before_finish(const struct state *state)
{
    window_pause(state);
    own.looping = NULL;
    if (simulated) {
        uint64_t real_s = (uint64_t)(real_now_s() - timer.round_start_s);
        uint64_t counted_ns = agent->instructions() * INSTRUCTION_NS;
        timer.now_ns += MAX(counted_ns, real_s > LONG_ROUND_S ? real_s * 1000000000 : 0);
    }
}

static bool state_is_finished(const struct state *state)
{
    return state->finished == 1 && !state->remaining && state->batch_leftover >= 0 &&
           state->max_iterations == own.iterations;
}

static bool pauses_were_counted(void)
{
    if (!current.paused || current.threads == 1 || threads_count_alone())
        return false;
    char text[NAME_SIZE + sizeof SHARED_PAUSE];
    snprintf(text, sizeof text, SHARED_PAUSE, own.instance->name);
    agent->warn(text);
    return true;
}

/* All threads have left their loops by now, so they agree on whether any paused. */
void perfwrap_gbench_after_finish(const struct state *state)
{
    struct instance *instance = own.instance;
    if (!instance)
        return;
    if (!state_is_finished(state))
        marking_give_up(UNKNOWN_LAYOUT);
    bool spoilt = given_up || pauses_were_counted();
    if (!spoilt) {
        agent->end(own.iterations + state->batch_leftover);
        own.open = false;
    }
    window_drop();
    /* Looked at after the end, since another thread may skip at any moment. */
    if (spoilt || current.skipped)
        agent->restart(instance->name, instance->params);
}

/* A benchmark may skip before, in or after its loop, and need not finish that. The library then
 * reports no number, so neither this round nor the calibration before it may stay. */
void perfwrap_gbench_before_skip(void)
{
    window_drop();
    pthread_mutex_lock(&current.lock);
    current.skipped = true;
    struct instance *instance = NULL;
    if (agent && layout_confirmed)
        instance = perfwrap_gbench_instance(current.name, current.identity);
    if (instance && instance->iterations)
        agent->restart(instance->name, instance->params);
    pthread_mutex_unlock(&current.lock);
}
