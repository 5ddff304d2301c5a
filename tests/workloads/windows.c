/* Marked windows of every shape, around known work. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for builds with only the flags of pkg-config */
#endif

#include "churn.h"
#include "known.h"
#include "perfwrap.h"
#include "steps.h"
#include "switches.h"

#include <pthread.h>
#include <sys/wait.h>

static void window(const char *name, long units)
{
    perfwrap_begin(name);
    known_work(units);
    perfwrap_end((uint64_t)units);
}

static void set_up(void)
{
    known_work(3000);
    perfwrap_warmup("work");
    known_work(2000);
    perfwrap_end(7);
}

static void plain(long units)
{
    set_up();
    for (int i = 0; i < 3; i++) {
        window("work", units ? units : 1000);
        known_work(500);
    }
}

static void nested(long unused)
{
    (void)unused;
    set_up();
    perfwrap_begin("outer");
    known_work(100);
    for (int i = 0; i < 10; i++)
        window("inner", 20);
    perfwrap_begin("thrown away");
    known_work(50);
    perfwrap_discard();
    perfwrap_end(1);
}

static void paused(long unused)
{
    (void)unused;
    set_up();
    perfwrap_begin("work");
    for (int i = 0; i < 100; i++) {
        perfwrap_pause();
        known_work(30);
        perfwrap_resume();
        known_work(1);
    }
    perfwrap_end(100);
}

/* Windows with nothing in them but marks, enough to ring the doorbell and wrap the ring. */
static void empty(long count)
{
    perfwrap_begin("outer");
    for (long i = 0; i < count; i++) {
        perfwrap_begin("inner");
        perfwrap_pause();
        perfwrap_resume();
        perfwrap_end(1);
    }
    perfwrap_end(1);
}

static void many(long count)
{
    for (long i = 0; i < count; i++) {
        perfwrap_begin("work");
        known_calls(1);
        perfwrap_end(1);
    }
}

static void names(long count)
{
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "benchmark %ld", i);
        perfwrap_begin(name);
        known_calls(1 + i % 3);
        perfwrap_end(1);
    }
}

static void drifting(long count)
{
    for (long i = 0; i < count; i++) {
        perfwrap_begin("work");
        known_calls(i < 10 ? 100 - 9 * i : 10);
        perfwrap_end(1);
    }
}

static void no_ops(long progress)
{
    for (int i = 0; i < 2; i++) {
        perfwrap_begin("work");
        known_calls(60);
        perfwrap_count((uint64_t)progress);
        perfwrap_end(0);
    }
}

static pthread_barrier_t barrier;

/* All threads are warm before any opens a window, and none exits until all have closed theirs. */
static void *together(void *name)
{
    perfwrap_warmup("work");
    known_work(10);
    perfwrap_end(0);
    pthread_barrier_wait(&barrier);
    perfwrap_begin(name);
    pthread_barrier_wait(&barrier);
    known_work(1000);
    pthread_barrier_wait(&barrier);
    perfwrap_end(1000);
    pthread_barrier_wait(&barrier);
    return NULL;
}

static void *briefly(void *name)
{
    perfwrap_begin(name);
    known_calls(10);
    perfwrap_end(10);
    pthread_barrier_wait(&barrier);
    return NULL;
}

static void threads_run(long count, void *(*body)(void *), char *odd_name)
{
    pthread_t *ids = calloc((size_t)count, sizeof *ids);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    pthread_barrier_init(&barrier, NULL, (unsigned)count);
    for (long i = 0; i < count; i++)
        if (pthread_create(&ids[i], &small, body, i % 2 ? odd_name : "work"))
            abort();
    for (long i = 0; i < count; i++)
        pthread_join(ids[i], NULL);
    free(ids);
}

static void threads(long count)
{
    set_up();
    threads_run(count, together, "work");
}

static void rivals(long count)
{
    threads_run(count, together, "rival");
}

static void crowd(long count)
{
    threads_run(count, briefly, "work");
}

static void *unmarked(void *unused)
{
    known_calls(10);
    pthread_barrier_wait(&barrier);
    return unused;
}

static void pool(long count)
{
    perfwrap_begin("work");
    threads_run(count, unmarked, NULL);
    perfwrap_end(10 * (uint64_t)count);
}

static void children(long count)
{
    set_up();
    for (long i = 0; i < count; i++) {
        if (fork() == 0) {
            known_work(5);
            window("work", 100);
            _exit(0);
        }
        wait(NULL);
    }
}

static void churn(long count)
{
    pthread_t id;
    pthread_create(&id, NULL, churner, NULL);
    many(count);
    stopping = true;
    pthread_join(id, NULL);
}

static void *helper(void *unused)
{
    known_work(20000);
    return unused;
}

/* The marking thread does 100 units, and one that it starts 20,000. */
static void delegating(long unused)
{
    (void)unused;
    pthread_t id;
    perfwrap_begin("work");
    pthread_create(&id, NULL, helper, NULL);
    known_work(100);
    pthread_join(id, NULL);
    perfwrap_end(100);
}

static void discarded(long unused)
{
    (void)unused;
    perfwrap_begin("work");
    perfwrap_discard();
}

static void sleeping(long count)
{
    sleeps(50);
    perfwrap_begin("work");
    sleeps(count);
    perfwrap_end((uint64_t)count);
}

/* A child does the sleeping of a window, and is waited for inside it. */
static void spawning(long count)
{
    perfwrap_begin("work");
    if (fork() == 0) {
        sleeps(count);
        _exit(0);
    }
    wait(NULL);
    perfwrap_end((uint64_t)count);
}

static void step_window(long number)
{
    window("work", number);
}

/* Each step is a window, whose operations are the step's number. */
static void steps(long unused)
{
    (void)unused;
    steps_run(step_window);
}

/* Windows of 1 call, 10 calls and that many. */
static void spike(long count)
{
    const long calls[] = {1, 10, count};
    for (int i = 0; i < 3; i++) {
        perfwrap_begin("work");
        known_calls(calls[i]);
        perfwrap_end((uint64_t)calls[i]);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"plain", plain},
        {"nested", nested},
        {"paused", paused},
        {"empty", empty},
        {"many", many},
        {"names", names},
        {"drifting", drifting},
        {"no-ops", no_ops},
        {"threads", threads},
        {"rivals", rivals},
        {"crowd", crowd},
        {"pool", pool},
        {"children", children},
        {"churn", churn},
        {"delegating", delegating},
        {"sleeping", sleeping},
        {"spawning", spawning},

        {"discarded", discarded},
        {"steps", steps},
        {"spike", spike},
        {0},
    };
    return scenario_main(scenarios, argc, argv);
}
