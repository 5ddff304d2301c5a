#include "capture/agent_link/server.h"

#include "base/file.h"
#include "capture/agent_link/handshake.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

PRINTF_LIKE(2, 3)
static void agents_warn(const struct agent_server *agents, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    agents->terms.sink->warning(agents->terms.sink->context, text);
    free(text);
}

static int poll_add(const struct agent_server *agents, int fd)
{
    return epoll_ctl(agents->poll_fd, EPOLL_CTL_ADD, fd,
                     &(struct epoll_event){.events = EPOLLIN, .data.fd = fd});
}

int agent_server_open(struct agent_server *agents, int listen_fd,
                      const struct agent_server_setup *terms, struct error *error)
{
    *agents = (struct agent_server){.terms = *terms, .listen_fd = listen_fd, .page_fd = -1};
    agents->poll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (agents->poll_fd < 0 || poll_add(agents, listen_fd) < 0)
        return error_set(error, "cannot wait for marks: %s; check ulimit -n", strerror(errno));
    return 0;
}

/* Sealed, so that the workload cannot shrink it under the launcher. */
static struct control_page *page_create(int *fd)
{
    *fd = memfd_create("perfwrap", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    void *page = MAP_FAILED;
    if (*fd >= 0 && ftruncate(*fd, sizeof(struct control_page)) == 0 &&
        fcntl(*fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        page = mmap(NULL, sizeof(struct control_page), PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
    return page == MAP_FAILED ? NULL : page;
}

static struct mark_decoder decoder_make(struct agent_server *agents)
{
    const struct counters *counters = agents->terms.counters;
    size_t event_count = counters->plan->events.count;
    struct mark_decoder decoder = {.plan = counters->plan,
                                   .tree = &counters->layout,
                                   .usage = !counters->layout.slots.count,
                                   .origin_ns = *agents->terms.origin_ns,
                                   .counts = xcalloc(event_count, sizeof *decoder.counts)};
    ARRAY_EACH (event, &counters->plan->events)
        decoder.usage |= event->usage != USAGE_NONE;
    if (agents->terms.thread_scope || agents->terms.thread_windows) {
        counters_lay_out(counters, &agents->own, 0, ~GROUP_KIND(GROUP_UNCORE));
        read_layout_seal(&agents->own, event_count);
        decoder.own = &agents->own;
    }
    return decoder;
}

/* Most commands never mark, so all this waits for the first that does. */
static bool inbox_create(struct agent_server *agents)
{
    struct control_page *page = page_create(&agents->page_fd);
    if (!page) {
        agents_warn(agents,
                    "marks were refused, since their shared memory could not be made: %s; "
                    "check ulimit -n and -f",
                    strerror(errno));
        fd_close(&agents->page_fd);
        return false;
    }
    ring_page_init(page);
    struct ring_drain *inbox = agents->inbox = xcalloc(1, sizeof *inbox);
    inbox->sink = agents->terms.sink;
    inbox->decoder = decoder_make(agents);
    agents->reply = xcalloc(1, sizeof *agents->reply);
    if (!handshake_compose(agents->reply, agents->terms.counters, &inbox->decoder) &&
        !agents->terms.no_marks)
        agents_warn(agents,
                    "marks were ignored: a mark can read at most %d counter groups; count "
                    "fewer CPUs or events",
                    CONTROL_GROUPS_MAX);
    agents->reply->flags |= agents->terms.no_marks ? CONTROL_NO_MARKS : 0;
    agents->reply->flags |= agents->terms.thread_scope ? CONTROL_THREAD_SCOPE : 0;
    inbox->reader.page = page;
    inbox->reader.reading_words = agents->reply->tree_words + agents->reply->own_words;
    if (doorbell_start(&agents->doorbell, &page->doorbell))
        poll_add(agents, agents->doorbell.fd);
    return true;
}

static void request_answer(struct agent_server *agents, int fd,
                           const struct control_request *request)
{
    struct ucred peer = {0};
    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    if (request->version != CONTROL_VERSION) {
        agents_warn(agents,
                    "marks were refused: a program's agent speaks version %u, and this "
                    "perfwrap version %d; upgrade perfwrap",
                    request->version, CONTROL_VERSION);
        agents->refused = true;
        return;
    }
    if (!agents->inbox && !inbox_create(agents)) {
        agents->refused = true;
        return;
    }
    struct control_reply *reply = agents->reply;
    uint32_t flags = reply->flags;
    if (agents->terms.only_pid && peer.pid != agents->terms.only_pid) {
        agents_warn(agents, "a child process's marks were ignored, since --no-inherit does not "
                            "count it");
        reply->flags |= CONTROL_NO_MARKS;
    }
    reply->flags |= agents->inbox->calibrated ? 0 : CONTROL_CALIBRATE;
    reply->writer = agent_clients_admit(&agents->inbox->writers, peer.pid, request)->number;
    handshake_send(fd, reply, agents->page_fd, &agents->terms.counters->layout);
    reply->flags = flags;
}

/* Returns whether the caller is done with. One that says nothing only wanted a sign of life. */
static bool caller_serve(struct agent_server *agents, int fd)
{
    struct control_request request = {0};
    ssize_t got = recv(fd, &request, sizeof request, MSG_DONTWAIT);
    if (got < 0 && errno == EAGAIN)
        return false;
    if (got > 0 && request.magic == CONTROL_MAGIC)
        request_answer(agents, fd, &request);
    epoll_ctl(agents->poll_fd, EPOLL_CTL_DEL, fd, NULL);
    close(fd);
    return true;
}

/* A crowd of callers must not take the descriptors that the page and its doorbell will need. */
static void callers_accept(struct agent_server *agents)
{
    enum { EARLY_CALLERS_MAX = 4 };
    while (agents->inbox || agents->callers.count < EARLY_CALLERS_MAX) {
        int fd = accept4(agents->listen_fd, NULL, NULL, SOCK_CLOEXEC);
        if (fd < 0 && errno != EMFILE)
            return;
        if (fd < 0)
            break;
        if (!caller_serve(agents, fd)) {
            *array_push(&agents->callers) = fd;
            poll_add(agents, fd);
        }
    }
    /* The listener stays readable until there is room. */
    usleep(1000);
}

void agent_server_serve(struct agent_server *agents)
{
    if (agents->doorbell.word)
        doorbell_clear(&agents->doorbell);
    /* An earlier process with a caller's pid must be known to be gone. */
    if (agents->inbox)
        agent_clients_check(&agents->inbox->writers);
    for (size_t i = agents->callers.count; i-- > 0;)
        if (caller_serve(agents, agents->callers.items[i]))
            agents->callers.items[i] = agents->callers.items[--agents->callers.count];
    callers_accept(agents);
}

void agent_server_drain(struct agent_server *agents)
{
    if (agents->inbox)
        ring_drain_run(agents->inbox, false);
}

uint64_t agent_server_progress(const struct agent_server *agents)
{
    return agents->inbox ? progress_decode(agents->inbox->reader.page->progress) : 0;
}

bool agent_server_finish(struct agent_server *agents)
{
    static const struct {
        enum control_notice notice;
        const char *text;
    } notices[] = {
        {NOTICE_NAME_CUT, "a benchmark's name was cut at the limit of 1,024 bytes"},
        {NOTICE_TOO_DEEP, "windows nested deeper than the limit of 64 were ignored"},
        {NOTICE_STRAY_MARK, "a thread with no open window made a mark that needs one, which was "
                            "ignored; a window belongs to the thread that began it"},
        {NOTICE_GAVE_UP, "a process lost touch with the launcher, and its later marks are missing"},
    };
    if (!agents->inbox)
        return !agents->refused;
    ring_drain_run(agents->inbox, true);
    struct control_page *page = agents->inbox->reader.page;
    page->closed = 1;
    if (agents->inbox->damaged) {
        agents_warn(agents, "the workload wrote over the control page; later marks and progress "
                            "are missing. Look for a stray pointer");
        return false;
    }
    uint32_t raised = page->notices;
    for (size_t i = 0; i < COUNT_OF(notices); i++)
        if (raised & notices[i].notice)
            agents_warn(agents, "%s", notices[i].text);
    return !agents->refused && !(raised & NOTICE_GAVE_UP);
}

void agent_server_close(struct agent_server *agents)
{
    if (!agents->terms.counters)
        return;
    doorbell_stop(&agents->doorbell);
    if (agents->inbox) {
        munmap(agents->inbox->reader.page, sizeof(struct control_page));
        agent_clients_free(&agents->inbox->writers);
        free(agents->inbox->decoder.counts);
    }
    free(agents->inbox);
    free(agents->reply);
    read_layout_free(&agents->own);
    ARRAY_EACH (fd, &agents->callers)
        fd_close(fd);
    array_free(&agents->callers);
    fd_close(&agents->page_fd);
    fd_close(&agents->poll_fd);
    *agents = (struct agent_server){0};
}
