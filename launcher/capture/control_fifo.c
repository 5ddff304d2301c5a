#include "capture/control_fifo.h"

#include "base/array.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int fifo_open(const char *path, int *fd, struct error *error)
{
    /* For both reading and writing, so that it neither waits for a peer nor ends with one. */
    *fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (*fd < 0 || fstat(*fd, &status) < 0)
        return error_set(error, "cannot open %s: %s; make it with mkfifo", path, strerror(errno));
    return S_ISFIFO(status.st_mode) ? 0
                                    : error_set(error, "%s is no FIFO; make it with mkfifo", path);
}

static int descriptor_take(const char *number, int unwanted_mode, int *fd, struct error *error)
{
    uint64_t value;
    int flags = number_parse_unsigned(number, 10, &value) && value <= INT_MAX
                    ? fcntl((int)value, F_GETFL)
                    : -1;
    if (flags < 0 || (flags & O_ACCMODE) == unwanted_mode)
        return error_set(error, "'%s' is not a descriptor that is open for %s", number,
                         unwanted_mode == O_RDONLY ? "writing" : "reading");
    *fd = (int)value;
    return 0;
}

int control_fifo_open(struct control_fifo *fifo, const char *spec, struct error *error)
{
    *fifo = (struct control_fifo){.command_fd = -1, .ack_fd = -1};
    if (!spec)
        return 0;
    fifo->owned = text_starts_with(spec, "fifo:");
    string_list names = {0};
    if (fifo->owned || text_starts_with(spec, "fd:"))
        string_list_split(&names, strchr(spec, ':') + 1, ',');
    int outcome = 0;
    if (!names.count || names.count > 2)
        outcome = error_set(error, "'%s' is neither fifo:CTL[,ACK] nor fd:CTL[,ACK]", spec);
    for (size_t i = 0; i < names.count && outcome == 0; i++) {
        int *fd = i ? &fifo->ack_fd : &fifo->command_fd;
        outcome = fifo->owned ? fifo_open(names.items[i], fd, error)
                              : descriptor_take(names.items[i], i ? O_RDONLY : O_WRONLY, fd, error);
    }
    string_list_free(&names);
    return outcome < 0 ? error_prefix(error, "--control: ") : 0;
}

static bool fd_ready(int fd, short events)
{
    return fd >= 0 && poll(&(struct pollfd){fd, events}, 1, 0) > 0;
}

/* A command ends with a newline or a NUL, or, as for perf, when nothing more is there. */
enum fifo_command control_fifo_next(struct control_fifo *fifo)
{
    char bytes[64];
    size_t length = 0;
    while (length < sizeof bytes - 1 && fd_ready(fifo->command_fd, POLLIN)) {
        ssize_t got = read(fifo->command_fd, &bytes[length], 1);
        if (got <= 0 && (got == 0 || errno != EAGAIN) && !fifo->owned)
            fifo->command_fd = -1;
        if (got <= 0 || (length && (bytes[length] == '\n' || bytes[length] == '\0')))
            break;
        length += bytes[length] != '\n' && bytes[length] != '\0';
    }
    bytes[length] = '\0';
    static const char *const words[] = {[FIFO_NOTHING] = "",
                                        [FIFO_ENABLE] = "enable",
                                        [FIFO_DISABLE] = "disable",
                                        [FIFO_PING] = "ping",
                                        NULL};
    struct error ignored;
    int command = choice_parse(words, text_trim(bytes), &ignored);
    return command < 0 ? FIFO_UNKNOWN : (enum fifo_command)command;
}

void control_fifo_acknowledge(const struct control_fifo *fifo)
{
    static const char ack[] = "ack\n"; /* perf sends the NUL too */
    if (fd_ready(fifo->ack_fd, POLLOUT))
        (void)!write(fifo->ack_fd, ack, sizeof ack);
}

void control_fifo_close(struct control_fifo *fifo)
{
    if (fifo->owned) {
        fd_close(&fifo->command_fd);
        fd_close(&fifo->ack_fd);
    }
}
