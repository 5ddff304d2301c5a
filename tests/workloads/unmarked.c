/* Known work that opens no window: for clipping, attaching and whole processes. */
#include "churn.h"
#include "known.h"
#include "perfwrap.h"
#include "steps.h"
#include "switches.h"

#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>

static void work(long units)
{
    known_work(units);
}

static void with_child(long units)
{
    known_calls(units);
    if (fork() == 0) {
        known_calls(10 * units);
        perfwrap_begin("child");
        perfwrap_end(1);
        _exit(0);
    }
    wait(NULL);
}

/* The child has ended before its parent does, which never reaps it. */
static void unreaped(long count)
{
    if (fork() == 0) {
        sleeps(count);
        _exit(0);
    }
    waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOWAIT);
}

static void counted_step(long number)
{
    (void)number;
    perfwrap_count(2);
    known_calls(1);
}

static void counted_steps(long unused)
{
    (void)unused;
    steps_run(counted_step);
}

/* 100 calls on CPU 0 and 1,000 on CPU 1. */
static void two_cpus(long unused)
{
    (void)unused;
    for (int cpu = 0; cpu < 2; cpu++) {
        cpu_set_t set;
        CPU_ZERO(&set);
        CPU_SET(cpu, &set);
        if (sched_setaffinity(0, sizeof set, &set) < 0)
            exit(1);
        known_calls(cpu ? 1000 : 100);
    }
}

static pthread_barrier_t go;

static void *ten_calls(void *waits)
{
    if (waits)
        pthread_barrier_wait(&go);
    known_calls(10);
    return NULL;
}

/* Has that many threads, and others that come and go. On a line of input, these and as many new
 * ones make 10 calls each, and it answers; it exits at the end of its input. */
static void server(long count)
{
    pthread_t churning, *ids = calloc((size_t)count, sizeof *ids);
    pthread_barrier_init(&go, NULL, (unsigned)count + 1);
    for (long i = 0; i < count; i++)
        pthread_create(&ids[i], NULL, ten_calls, &go);
    pthread_create(&churning, NULL, churner, NULL);
    known_calls(5000);
    setvbuf(stdout, NULL, _IONBF, 0);
    puts("ready");
    getchar();
    stopping = true;
    pthread_barrier_wait(&go);
    for (long i = 0; i < count; i++) {
        pthread_join(ids[i], NULL);
        pthread_create(&ids[i], NULL, ten_calls, NULL);
        pthread_join(ids[i], NULL);
    }
    sleeps(200);
    puts("done");
    while (getchar() != EOF)
        continue;
    free(ids);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"work", work},
        {"sleeps", sleeps},
        {"with-child", with_child},
        {"unreaped", unreaped},
        {"counted-steps", counted_steps},
        {"two-cpus", two_cpus},
        {"server", server},
        {0},
    };
    return scenario_main(scenarios, argc, argv);
}
