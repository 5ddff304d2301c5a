/* Scenarios for --simulate, whose instructions are known by construction. */
#include "known.h"
#include "spin.h"

#include <fcntl.h>
#include <perfwrap.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

enum { THREADS = 3 };

static char *self;

static void window(const char *name, long units)
{
    perfwrap_begin(name);
    SPIN(units);
    perfwrap_end(1);
}

static void plain(long units)
{
    SPIN(5000);
    for (int i = 0; i < 3; i++) {
        window("loop", units);
        SPIN(7);
        perfwrap_begin("empty");
        perfwrap_end(1);
    }
}

static void whole(long units)
{
    SPIN(units);
}

static void kinds(long unused)
{
    (void)unused;
    perfwrap_warmup("outer");
    SPIN(70);
    perfwrap_end(1);
    perfwrap_begin("outer");
    SPIN(11);
    perfwrap_discard();
    perfwrap_begin("outer");
    SPIN(30);
    perfwrap_pause();
    window("while paused", 13);
    perfwrap_resume();
    window("inner", 20);
    perfwrap_end(1);
    perfwrap_begin("progress");
    SPIN(6);
    perfwrap_count(3);
    perfwrap_end(0);
}

static void many(long count)
{
    for (long i = 0; i < count; i++) {
        window("many", 1);
        SPIN(1);
    }
}

static void empty_windows(long count)
{
    for (long i = 0; i < count; i++) {
        perfwrap_begin("empty");
        perfwrap_end(1);
    }
}

static void empty_pauses(long count)
{
    perfwrap_begin("empty");
    for (long i = 0; i < count; i++) {
        perfwrap_pause();
        perfwrap_resume();
    }
    perfwrap_end((uint64_t)count);
}

static void many_then_other(long count)
{
    many(count);
    window("other", 9);
    many(count);
}

static void many_then_vanish(long count)
{
    many(count);
    SPIN(1000);
    _exit(0);
}

static void many_then_crash(long count)
{
    many(count);
    *(volatile int *)(uintptr_t)(count & 8) = 1;
}

static void many_discarding(long count)
{
    for (long i = 1; i <= count; i++) {
        perfwrap_begin("many");
        SPIN(i % 700 ? 1 : 500);
        if (i % 700)
            perfwrap_end(1);
        else
            perfwrap_discard();
    }
}

/* The first half costs three times as much. */
static void many_warming(long count)
{
    for (long i = 0; i < count; i++)
        window("many", i < count / 2 ? 3 : 1);
}

static void pausing(long count)
{
    perfwrap_begin("pausing");
    for (long i = 0; i < count; i++) {
        SPIN(1);
        perfwrap_pause();
        if (i == count / 2)
            window("while paused", 50);
        SPIN(1);
        perfwrap_resume();
    }
    perfwrap_end((uint64_t)count);
}

static void *unmarked_thread(void *units)
{
    SPIN((long)units);
    return NULL;
}

static void *marking_thread(void *count)
{
    for (long i = 0; i < (long)count; i++) {
        window("threads", 10);
        SPIN(3);
    }
    return NULL;
}

static void threads_run(void *(*run)(void *), long argument, int count)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, run, (void *)argument);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void delegating(long count)
{
    for (long i = 0; i < count; i++) {
        perfwrap_begin("delegating");
        threads_run(unmarked_thread, 100, THREADS);
        perfwrap_end(1);
        threads_run(unmarked_thread, 50, 1);
    }
}

static void threads(long count)
{
    threads_run(marking_thread, count, THREADS);
}

static void many_then_threads(long count)
{
    many(count);
    threads_run(unmarked_thread, 10000, 1);
}

static void *many_thread(void *count)
{
    many((long)count);
    return NULL;
}

/* Valgrind gives each thread the place of the one before. */
static void threads_in_turn(long count)
{
    for (int i = 0; i < 3; i++)
        threads_run(many_thread, count, 1);
}

static void many_then_exec(long count)
{
    many(count);
    execl(self, self, "whole", "20000", NULL);
}

static void raw_exec(long units)
{
    SPIN(units);
    syscall(SYS_execve, self, (char *[]){self, "whole", "1", NULL}, environ);
}

/* As Go starts a program. */
static void raw_spawn(long units)
{
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0)
        raw_exec(1);
    wait(NULL);
    SPIN(units);
}

static void descriptor_exec(long units)
{
    SPIN(units);
    fexecve(open(self, O_RDONLY), (char *[]){self, "whole", "1", NULL}, environ);
}

static void busy_handle(int number)
{
    SPIN(number == SIGALRM ? 800 : 1);
}

static void many_with_signals(long count)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = busy_handle}, NULL);
    for (long i = 1; i <= count; i++) {
        window("many", 1);
        if (i % 100 == 0)
            raise(SIGALRM);
    }
}

static void child_run(void (*run)(long), long argument)
{
    if (fork() == 0) {
        run(argument);
        _exit(0);
    }
    wait(NULL);
}

static void self_spawn(char **environment)
{
    pid_t pid;
    posix_spawn(&pid, self, NULL, NULL, (char *[]){self, "whole", "20000", NULL}, environment);
    wait(NULL);
}

/* Work before a fork or an exec must count once. */
static void family(long units)
{
    SPIN(units);
    child_run(whole, units);
    SPIN(units);
    self_spawn(environ);
    SPIN(units);
    execl(self, self, "whole", "20000", NULL);
}

static void children(long count)
{
    perfwrap_begin("fork");
    SPIN(10000);
    child_run(whole, 20000);
    perfwrap_end(1);
    perfwrap_begin("spawn");
    SPIN(10000);
    self_spawn(environ);
    perfwrap_end(1);
    child_run(many, count);
}

static void stale_environment(long unused)
{
    (void)unused;
    char *options;
    if (asprintf(&options, "VALGRIND_OPTS=%s", getenv("VALGRIND_OPTS")) < 0)
        abort();
    perfwrap_begin("spawn");
    self_spawn((char *[]){options, NULL});
    perfwrap_end(1);
    window("alone", 5);
    free(options);
}

/* Valgrind sees a SIGKILL coming only if the process sends it to itself. */
static void killed_child(long unused)
{
    (void)unused;
    int ready[2];
    if (pipe(ready) < 0)
        abort();
    pid_t pid = fork();
    if (pid == 0 && write(ready[1], "", 1) == 1)
        pause();
    if (read(ready[0], &(char){0}, 1) == 1)
        kill(pid, SIGKILL);
    wait(NULL);
}

static void alarm_handle(int number)
{
    window("handler", number == SIGALRM);
}

static void in_handler(long count)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = alarm_handle}, NULL);
    for (long i = 0; i < count; i++) {
        raise(SIGALRM);
        SPIN(5);
    }
}

static void unknown_instruction(long unused)
{
    (void)unused;
    window("before", 5);
#if defined(__aarch64__)
    __asm__ volatile(".inst 0x04a0e3e0"); /* SVE */
#else
    __asm__ volatile(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0"); /* AVX-512 */
#endif
}

/* Each pass reads one word of every line of a buffer that fits only in the last-level cache. */
static void lines(long passes)
{
    enum { LINES = 4096, LINE_BYTES = 64 };
    static volatile char buffer[LINES * LINE_BYTES];
    for (long pass = 0; pass <= passes; pass++) {
        perfwrap_begin(pass ? "warm" : "cold");
        for (size_t line = 0; line < LINES; line++)
            (void)buffer[line * LINE_BYTES];
        perfwrap_end(LINES);
    }
}

static void filling(long size)
{
    char *buffer = malloc((size_t)size);
    void *(*volatile fill)(void *, int, size_t) = memset;
    perfwrap_begin("filling");
    fill(buffer, 1, (size_t)size);
    perfwrap_end(1);
    free(buffer);
}

__attribute__((noinline)) static void steady_part(void)
{
    SPIN(99);
}

__attribute__((noinline)) static void growing_part(long units)
{
    SPIN(units); /* the line that grows */
}

static void parts(long units)
{
    growing_part(1000);
    perfwrap_warmup("parts");
    growing_part(1000);
    perfwrap_end(1);
    for (int i = 0; i < 4; i++) {
        perfwrap_begin("parts");
        steady_part();
        growing_part(units);
        perfwrap_pause();
        growing_part(1000);
        perfwrap_resume();
        perfwrap_end(10);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"plain", plain},
        {"whole", whole},
        {"kinds", kinds},
        {"many", many},
        {"threads-in-turn", threads_in_turn},
        {"many-then-exec", many_then_exec},
        {"many-with-signals", many_with_signals},
        {"raw-exec", raw_exec},
        {"raw-spawn", raw_spawn},
        {"descriptor-exec", descriptor_exec},
        {"empty-windows", empty_windows},
        {"empty-pauses", empty_pauses},
        {"many-then-other", many_then_other},
        {"many-then-vanish", many_then_vanish},
        {"many-then-crash", many_then_crash},
        {"many-then-threads", many_then_threads},
        {"many-discarding", many_discarding},
        {"many-warming", many_warming},
        {"pausing", pausing},
        {"delegating", delegating},
        {"threads", threads},
        {"family", family},
        {"children", children},
        {"stale-environment", stale_environment},
        {"killed-child", killed_child},
        {"in-handler", in_handler},
        {"unknown-instruction", unknown_instruction},
        {"lines", lines},
        {"filling", filling},
        {"parts", parts},
        {0},
    };
    self = argv[0];
    return scenario_main(scenarios, argc, argv);
}
