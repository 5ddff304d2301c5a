/* Three workers mark until they are told to stop, and keep their own account of it in a file that
 * the test has mapped too. The first is a thread; the others are children, which are started again
 * when they are killed. Each makes a system call of its own, so their counts cannot mix. */
#include "page.h"
#include "perfwrap.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 3, CALLS = 7, DESCRIPTORS = 64 };

enum order { ORDER_NONE, ORDER_STOP, ORDER_REPLACE_DESCRIPTORS, ORDER_SCRIBBLE };

/* test_random_faults.py has the same fields. */
struct account {
    _Atomic int64_t pid;
    _Atomic int64_t closing, closed;  /* windows, counted before their last mark and after it */
    _Atomic int64_t order;            /* set back to none once it is carried out */
    int64_t inside;                   /* whether that happens in a window */
    int64_t part, offset, size, fill; /* of a scribble; a negative fill is random */
};

static struct account *accounts;
static bool descriptors_replaced;

#define EXPECT(condition) ((condition) ? (void)0 : errx(3, "harmed: %s", #condition))

static void scribble(const struct account *account)
{
    struct control_page *page = page_find();
    unsigned char *bytes = (unsigned char *)page;
    size_t pending = (page->head - 1) % RING_CELLS;
    const size_t parts[] = {0,
                            offsetof(struct control_page, progress),
                            offsetof(struct control_page, head),
                            offsetof(struct control_page, tail),
                            offsetof(struct control_page, claims) + pending * sizeof *page->claims,
                            offsetof(struct control_page, cells) + pending * CELL_BYTES};
    size_t start = parts[account->part] + (size_t)account->offset;
    for (size_t i = start; i < start + (size_t)account->size && i < sizeof *page; i++)
        bytes[i] = (unsigned char)(account->fill < 0 ? random() : account->fill);
}

/* Takes the agent's descriptors away, and leaves it room for new ones only if fill is 0. */
static void descriptors_replace(const struct account *account)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){account->fill ? DESCRIPTORS : 200, 200});
    for (int fd = 3; fd < 200; fd++)
        close(fd);
    for (int fd = 3; fd < DESCRIPTORS; fd++)
        EXPECT(open("/proc/self/exe", O_RDONLY) == fd);
    descriptors_replaced = true;
}

static void order_obey(struct account *account, bool inside)
{
    int64_t order = account->order;
    if (order <= ORDER_STOP || account->inside != inside)
        return;
    (order == ORDER_SCRIBBLE ? scribble : descriptors_replace)(account);
    account->order = ORDER_NONE;
}

static void *work(void *argument)
{
    static const long calls[WORKERS] = {SYS_getppid, SYS_getpgid, SYS_getsid};
    static const char *const names[WORKERS] = {"getppid", "getpgid", "getsid"};
    struct account *account = argument;
    account->pid = getpid();
    while (account->order != ORDER_STOP) {
        errno = ENOTTY;
        perfwrap_begin(names[account - accounts]);
        EXPECT(errno == ENOTTY);
        for (int i = 0; i < CALLS; i++)
            syscall(calls[account - accounts], 0);
        order_obey(account, true);
        if (account == accounts)
            perfwrap_count(CALLS);
        account->closing++;
        perfwrap_end(CALLS);
        account->closed++;
        order_obey(account, false);
    }
    for (int fd = 3; descriptors_replaced && fd < DESCRIPTORS; fd++)
        EXPECT(lseek(fd, 0, SEEK_CUR) == 0);
    return NULL;
}

static pid_t child_start(struct account *account)
{
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (kill(parent, 0) == 0)
            work(account);
        _exit(0);
    }
    return child;
}

int main(int argc, char **argv)
{
    int fd = argc == 2 ? open(argv[1], O_RDWR) : -1;
    accounts = mmap(NULL, WORKERS * sizeof *accounts, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    EXPECT(accounts != MAP_FAILED);
    perfwrap_count(0);
    pthread_t thread;
    pthread_create(&thread, NULL, work, accounts);
    pid_t children[WORKERS] = {0, child_start(&accounts[1]), child_start(&accounts[2])};
    int status;
    for (pid_t child; (child = wait(&status)) > 0;) {
        bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
        EXPECT(killed || status == 0);
        int worker = child == children[1] ? 1 : 2;
        if (killed)
            children[worker] = child_start(&accounts[worker]);
    }
    pthread_join(thread, NULL);
    puts("unharmed");
    return 0;
}
