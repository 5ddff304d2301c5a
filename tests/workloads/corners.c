/* Programs that each steer the agent or the launcher into one narrow corner. */
#include "known.h"
#include "page.h"
#include "perfwrap.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

static void window(void)
{
    perfwrap_begin("work");
    known_calls(10);
    perfwrap_end(10);
}

static void head_set_back(long unused)
{
    (void)unused;
    window();
    uint64_t head = page_find()->head;
    window();
    window();
    page_find()->head = head;
}

static void next_claim_spoilt(long unused)
{
    (void)unused;
    for (int i = 0; i < 3; i++)
        window();
    struct control_page *page = page_find();
    page->claims[page->head % RING_CELLS] = UINT64_MAX;
    window();
}

/* The children call while the launcher is stopped. All have marked before any marks again. */
static void throng(long count)
{
    int marked[2], release[2];
    char byte = 0;
    if (pipe(marked) < 0 || pipe(release) < 0)
        abort();
    kill(getppid(), SIGSTOP);
    for (long i = 0; i < count; i++) {
        if (fork() == 0) {
            close(release[1]);
            window();
            close(marked[1]);
            if (read(release[0], &byte, 1) == 0)
                window();
            _exit(0);
        }
    }
    usleep(200000);
    kill(getppid(), SIGCONT);
    close(marked[1]);
    if (read(marked[0], &byte, 1) == 0)
        close(release[1]);
    while (wait(NULL) > 0)
        continue;
}

/* As a daemon does. The agent's new descriptors then get the numbers of its old ones. */
static void all_closed(long unused)
{
    (void)unused;
    window();
    for (int fd = 3; fd < 100; fd++)
        close(fd);
    window();
    window();
}

static void *abandon(void *unused)
{
    perfwrap_begin("abandoned");
    return unused;
}

/* A window in a child, which does not exec, between two in the parent. */
static void forked(long after_abandoning)
{
    pthread_t id;
    if (after_abandoning && pthread_create(&id, NULL, abandon, NULL) == 0)
        pthread_join(id, NULL);
    window();
    if (fork() == 0) {
        window();
        _exit(0);
    }
    wait(NULL);
    window();
}

/* A child is there at a window's edges: from before the first mark, or if late only from after. */
static void accompanied(long late)
{
    if (late)
        window();
    pid_t child = fork();
    if (child == 0)
        for (;;)
            pause();
    window();
    for (long i = 0; i < 10 * late; i++) {
        page_await_launcher();
        window();
    }
    kill(child, SIGKILL);
    wait(NULL);
}

static _Thread_local volatile sig_atomic_t interrupted;
static sigset_t alarm_only;

static void alarm_mark(int number)
{
    (void)number;
    window();
    interrupted = 1;
}

/* The thread's first mark interrupts malloc, and later ones its exit. */
static void *allocate(void *unused)
{
    pthread_sigmask(SIG_UNBLOCK, &alarm_only, NULL);
    while (!interrupted) {
        void *volatile block = malloc(5000);
        free(block);
    }
    return unused;
}

static void handlers(long count)
{
    window();
    sigaddset(&alarm_only, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm_only, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = alarm_mark}, NULL);
    for (pthread_t id; count-- && pthread_create(&id, NULL, allocate, NULL) == 0;) {
        usleep(300);
        while (pthread_tryjoin_np(id, NULL)) {
            pthread_kill(id, SIGALRM);
            usleep(20);
        }
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"head-set-back", head_set_back},
        {"next-claim-spoilt", next_claim_spoilt},
        {"all-closed", all_closed},
        {"throng", throng},
        {"forked", forked},
        {"accompanied", accompanied},
        {"handlers", handlers},
        {0},
    };
    return scenario_main(scenarios, argc, argv);
}
