#include "capture/agent_link/clients.h"

#include "base/file.h"
#include "base/procfs.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct agent_client *agent_clients_admit(struct agent_clients *writers, pid_t pid,
                                         const struct control_request *request)
{
    ARRAY_EACH (writer, &writers->live) {
        if (writer->pid != pid || writer->gone)
            continue;
        if (writer->request.image != request->image)
            writer->gone = true;
        else if (writer->request.copy == request->copy)
            return writer;
    }
    struct agent_client *writer = array_push(&writers->live);
    *writer = (struct agent_client){++writers->issued, pid, (int)syscall(SYS_pidfd_open, pid, 0),
                                    *request};
    return writer;
}

static int number_compare(const void *number, const void *writer)
{
    uint32_t a = *(const uint32_t *)number, b = ((const struct agent_client *)writer)->number;
    return (a > b) - (a < b);
}

struct agent_client *agent_clients_find(const struct agent_clients *writers, uint32_t number)
{
    if (!writers->live.count)
        return NULL;
    return bsearch(&number, writers->live.items, writers->live.count, sizeof *writers->live.items,
                   number_compare);
}

/* /proc cannot be read without a free descriptor, which says nothing of the process. */
static bool process_is_gone(pid_t pid)
{
    errno = 0;
    return !procfs_process_alive(pid) && errno != EMFILE && errno != ENFILE;
}

bool agent_clients_check(struct agent_clients *writers)
{
    /* poll refuses more entries than there can be descriptors, even unused ones. */
    struct pollfd *polls = xcalloc(writers->live.count, sizeof *polls), *next = polls;
    ARRAY_EACH (writer, &writers->live)
        if (writer->pidfd >= 0)
            *next++ = (struct pollfd){writer->pidfd, POLLIN};
    poll(polls, (nfds_t)(next - polls), 0);
    next = polls;
    bool any = false;
    ARRAY_EACH (writer, &writers->live) {
        writer->gone |= writer->pidfd >= 0 ? next++->revents != 0 : process_is_gone(writer->pid);
        any |= writer->gone;
    }
    free(polls);
    return any;
}

void agent_clients_remove(struct agent_clients *writers, struct agent_client *writer)
{
    fd_close(&writer->pidfd);
    size_t after = (size_t)(array_last(&writers->live) - writer);
    memmove(writer, writer + 1, after * sizeof *writer);
    writers->live.count--;
}

void agent_clients_free(struct agent_clients *writers)
{
    ARRAY_EACH (writer, &writers->live)
        fd_close(&writer->pidfd);
    array_free(&writers->live);
}
