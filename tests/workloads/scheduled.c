/* scheduled crowd|nap|woken|relay: threads that run, wait and sleep in a known way inside the
 * window "scheduled". Except in relay, it prints for each the name, how long it lived until its
 * report, its CPU time, its waits for a CPU, and how long the window went on after the report, in
 * ns: the truth on however busy a machine. */
#include "page.h"
#include "perfwrap.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

#define MS 1000000LL

/* What a thread knows of itself when its work is done. */
struct report {
    long long time_ns, cpu_ns;
    long long waited_ns; /* for a CPU; -1 without schedstat */
};

struct job {
    const char *name;
    void (*run)(void);
    bool stays; /* until the process exits; any other thread exits inside the window */
    pthread_t thread;
    long long created_ns;
    struct report report;
};

static atomic_int unfinished;
static pthread_barrier_t reported;

static long long now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 * MS + now.tv_nsec;
}

static long long waited_ns(void)
{
    char text[128] = "";
    int fd = open("/proc/thread-self/schedstat", O_RDONLY);
    if (fd < 0)
        return -1;
    char *second = read(fd, text, sizeof text - 1) > 0 ? strchr(text, ' ') : NULL;
    close(fd);
    return second ? strtoll(second, NULL, 10) : -1;
}

static void work(long long cpu_ns)
{
    long long end_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) + cpu_ns;
    while (now_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        continue;
}

/* Wants the CPU until every thread has finished. */
static void compete(void)
{
    unfinished--;
    while (unfinished > 0)
        continue;
}

static void busy(void)
{
    work(100 * MS);
    compete();
}

static void nap(void)
{
    work(100 * MS);
    usleep(400000);
}

/* A batch thread that wakes does not take the CPU from the one that has it. */
static void woken(void)
{
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    for (long long waited = 0; waited >= 0 && waited < 200 * MS; waited = waited_ns())
        usleep(2000);
    unfinished--;
}

static void doze(void)
{
    usleep(100000);
}

static void *job_run(void *context)
{
    struct job *job = context;
    pthread_setname_np(pthread_self(), job->name);
    job->run();
    job->report.time_ns = now_ns(CLOCK_MONOTONIC);
    job->report.cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
    job->report.waited_ns = waited_ns();
    if (job->stays) {
        pthread_barrier_wait(&reported);
        pause();
    }
    return NULL;
}

static void job_start(struct job *job)
{
    job->created_ns = now_ns(CLOCK_MONOTONIC);
    pthread_create(&job->thread, NULL, job_run, job);
}

/* One thread after the other, each in a window of its own that goes on after it has exited. */
static void relay(void)
{
    struct job jobs[] = {{.name = "first", .run = doze}, {.name = "second", .run = doze}};
    for (int i = 0; i < 2; i++) {
        perfwrap_begin("scheduled");
        usleep(50000 * (unsigned)i);
        job_start(&jobs[i]);
        pthread_join(jobs[i].thread, NULL);
        doze();
        perfwrap_end(1);
        doze();
    }
}

/* All on one CPU, after 50 ms of set-up. */
static void together(struct job *jobs, int count)
{
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_barrier_init(&reported, NULL, 2);
    unfinished = count;
    work(50 * MS);

    perfwrap_begin("scheduled");
    for (int i = 0; i < count; i++)
        job_start(&jobs[i]);
    for (int i = 0; i < count; i++) {
        if (jobs[i].stays)
            pthread_barrier_wait(&reported);
        else
            pthread_join(jobs[i].thread, NULL);
    }
    perfwrap_end(1);
    long long closed_ns = now_ns(CLOCK_MONOTONIC);

    /* A whole reading passes, in which the launcher sees the schedstat of a thread that stays. */
    for (int i = 0; i < 2; i++) {
        perfwrap_begin("scheduled");
        perfwrap_discard();
        page_await_launcher();
    }
    for (const struct job *job = jobs; job < jobs + count; job++)
        printf("%s %lld %lld %lld %lld\n", job->name, job->report.time_ns - job->created_ns,
               job->report.cpu_ns, job->report.waited_ns, closed_ns - job->report.time_ns);
}

int main(int argc, char **argv)
{
    static struct job crowd[] = {{.name = "busy1", .run = busy},
                                 {.name = "busy2", .run = busy},
                                 {.name = "busy3", .run = busy}};
    static struct job napper[] = {{.name = "napper", .run = nap}};
    static struct job rivals[] = {{.name = "hog", .run = compete},
                                  {.name = "woken", .run = woken, .stays = true}};
    const char *mode = argc > 1 ? argv[1] : "crowd";
    if (strcmp(mode, "relay") == 0)
        relay();
    else if (strcmp(mode, "nap") == 0)
        together(napper, 1);
    else if (strcmp(mode, "woken") == 0)
        together(rivals, 2);
    else
        together(crowd, 3);
    return 0;
}
