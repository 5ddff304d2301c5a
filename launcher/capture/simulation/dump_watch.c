#include "capture/simulation/dump_watch.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/simulation/valgrind.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <unistd.h>

int dump_watch_open(struct dump_watch *watch, const char *folder, struct error *error)
{
    *watch = (struct dump_watch){folder, inotify_init1(IN_CLOEXEC | IN_NONBLOCK)};
    if (watch->fd < 0 || inotify_add_watch(watch->fd, folder, IN_CLOSE_WRITE) < 0)
        return error_set(error,
                         "cannot watch for Callgrind's dumps: %s; raise "
                         "fs.inotify.max_user_instances and max_user_watches",
                         strerror(errno));
    return 0;
}

/* A dump's name goes on with its number or its thread. */
static void file_note(struct dump_watch *watch, const char *name)
{
    bool is_log = text_starts_with(name, VALGRIND_LOG_PREFIX);
    if (!is_log && !text_starts_with(name, VALGRIND_DUMP_PREFIX))
        return;
    char *rest;
    int pid = (int)strtol(strchr(name, '.') + 1, &rest, 10);
    if (is_log && *rest) /* a core file */
        return;
    *array_push(&watch->closed) = (struct dump_file){is_log  ? FILE_LOG
                                                     : *rest ? FILE_DUMP
                                                             : FILE_PROCESS,
                                                     pid, xasprintf("%s/%s", watch->folder, name)};
}

void dump_watch_collect(struct dump_watch *watch)
{
    _Alignas(struct inotify_event) char events[4096];
    for (ssize_t size; (size = read(watch->fd, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const void *)at;
            watch->overflowed |= (event->mask & IN_Q_OVERFLOW) != 0;
            if (event->len)
                file_note(watch, event->name);
            at += sizeof *event + event->len;
        }
    }
}

void dump_watch_clear(struct dump_watch *watch)
{
    ARRAY_EACH (file, &watch->closed)
        free(file->path);
    array_free(&watch->closed);
}

void dump_watch_close(struct dump_watch *watch)
{
    dump_watch_clear(watch);
    fd_close(&watch->fd);
}

bool dump_file_is_whole(const char *path)
{
    char tail[512] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    off_t start = lseek(fd, 0, SEEK_END) - (off_t)sizeof tail + 1;
    bool readable = pread(fd, tail, sizeof tail - 1, MAX(0, start)) > 0;
    fd_close(&fd);
    return readable && strstr(tail, "\ntotals: ") && text_ends_with(tail, "\n");
}
