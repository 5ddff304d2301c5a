/* sampled MODE: takes a known number of page faults in known functions and windows, so that
 * sampling every fault has one right answer. */
#include "perfwrap.h"
#include "steps.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static size_t page_bytes;

static char *pages_map(size_t count, int protection)
{
    char *pages = mmap(NULL, count * page_bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        exit(1);
    madvise(pages, count * page_bytes, MADV_NOHUGEPAGE);
    return pages;
}

#define TOUCH(name, value)                                                                         \
    __attribute__((noinline, no_sanitize("address", "undefined"))) void name(size_t count)         \
    {                                                                                              \
        char *pages = pages_map(count, PROT_READ | PROT_WRITE);                                    \
        for (size_t i = 0; i < count; i++)                                                         \
            ((volatile char *)pages)[i * page_bytes] = (value);                                    \
        munmap(pages, count *page_bytes);                                                          \
    }

TOUCH(touch_unwanted, 1)
TOUCH(touch_outer, 2)
TOUCH(touch_inner, 3)
TOUCH(touch_elsewhere, 4)

static void windows(void)
{
    touch_unwanted(50);
    perfwrap_warmup("outer");
    touch_unwanted(50);
    perfwrap_end(1);
    perfwrap_begin("outer");
    touch_unwanted(50);
    perfwrap_discard();
    for (int i = 0; i < 3; i++) {
        perfwrap_begin("outer");
        touch_outer(100);
        perfwrap_pause();
        touch_unwanted(50);
        perfwrap_resume();
        perfwrap_begin("inner");
        touch_inner(10);
        perfwrap_end(1);
        perfwrap_end(1);
    }
    perfwrap_begin("outer");
    touch_unwanted(50);
}

static void tiny(void)
{
    for (int i = 0; i < 3000; i++) {
        char name[16];
        snprintf(name, sizeof name, "tiny %d", i % 100);
        perfwrap_begin(name);
        touch_inner(1);
        perfwrap_end(1);
        touch_unwanted(1);
    }
}

static void *helper_run(void *unused)
{
    pthread_setname_np(pthread_self(), "the helper");
    touch_elsewhere(70);
    return unused;
}

static void family(void)
{
    pthread_t helper;
    perfwrap_begin("family");
    touch_outer(100);
    pthread_create(&helper, NULL, helper_run, NULL);
    pthread_join(helper, NULL);
    if (fork() == 0) {
        touch_inner(30);
        _exit(0);
    }
    wait(NULL);
    perfwrap_end(1);
}

static void step_touch(long number)
{
    (void)number;
    touch_inner(1);
}

static void steps(void)
{
    touch_unwanted(50);
    steps_run(step_touch);
}

enum { SERVER_THREADS = 40 };

/* The barrier keeps a thread from taking another's byte. */
static void *server_run(void *served)
{
    for (char byte; read(STDIN_FILENO, &byte, 1) == 1; pthread_barrier_wait(served)) {
        touch_elsewhere(1);
        if (write(STDOUT_FILENO, &byte, 1) != 1)
            break;
    }
    _exit(0);
}

/* Starts its threads, says so, and sleeps. Each thread takes a byte of input, touches a page and
 * writes the byte back. It exits when its input ends. */
static void server(void)
{
    pthread_t thread;
    pthread_barrier_t served;
    pthread_barrier_init(&served, NULL, SERVER_THREADS);
    for (int i = 0; i < SERVER_THREADS; i++)
        pthread_create(&thread, NULL, server_run, &served);
    puts("ready");
    fflush(stdout);
    pthread_join(thread, NULL);
}

/* Touches 40 pages from generated code. Then it prints its pid and the code's address and waits
 * for a line, which gives the test time to write a map. */
static void generated(void)
{
#ifdef __aarch64__
    static const uint32_t store_and_return[] = {0x3900001f, 0xd65f03c0};
#else
    static const unsigned char store_and_return[] = {0xc6, 0x07, 0x01, 0xc3};
#endif
    char *code = pages_map(1, PROT_READ | PROT_WRITE),
         *pages = pages_map(40, PROT_READ | PROT_WRITE);
    memcpy(code, store_and_return, sizeof store_and_return);
    mprotect(code, page_bytes, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(code, code + sizeof store_and_return);
    void (*store)(char *) = (void (*)(char *))code;
    for (size_t i = 0; i < 40; i++)
        store(pages + i * page_bytes);
    printf("%d %p\n", getpid(), (void *)code);
    fflush(stdout);
    getchar();
}

/* Takes more faults than a ring has room for, while its parent is stopped. */
static void flood(void)
{
    kill(getppid(), SIGSTOP);
    for (int round = 0; round < 200; round++) {
        volatile char *pages = pages_map(1000, PROT_READ);
        for (size_t i = 0; i < 1000; i++)
            (void)pages[i * page_bytes];
        munmap((void *)pages, 1000 * page_bytes);
    }
    kill(getppid(), SIGCONT);
}

static void *brief_run(void *unused)
{
    struct timespec used = {0};
    while (used.tv_nsec < 2000000)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return unused;
}

/* Half a second of CPU time in threads of 2 ms each. They run one after the other, since the kernel
 * may hand a sampling period that has begun from one live thread to the next. */
static void brief(void)
{
    for (int i = 0; i < 250; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, brief_run, NULL);
        pthread_join(thread, NULL);
    }
}

/* A child inherits no mapped page of the vDSO, so its first call there faults. */
static void vdso(void)
{
    if (fork() == 0) {
        clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
        _exit(0);
    }
    wait(NULL);
}

/* The kernel touches 64 pages, inside read. */
static void kernel(void)
{
    char *pages = pages_map(64, PROT_READ | PROT_WRITE);
    int fd = open("/dev/zero", O_RDONLY);
    perfwrap_begin("kernel");
    if (read(fd, pages, 64 * page_bytes) < 0)
        exit(1);
    perfwrap_end(1);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"windows", windows}, {"tiny", tiny},     {"family", family},
                 {"steps", steps},     {"server", server}, {"generated", generated},
                 {"vdso", vdso},       {"kernel", kernel}, {"flood", flood},
                 {"brief", brief}};
    page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; argc == 2 && i < sizeof modes / sizeof *modes; i++)
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    return 2;
}
