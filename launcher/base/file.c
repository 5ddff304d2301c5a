#include "base/file.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { CHUNK_BYTES = 4096, FILE_MAX_BYTES = 1 << 20 };

static char *fd_read_text(int fd)
{
    char *text = NULL;
    size_t size = 0;
    ssize_t got;
    do {
        text = xrealloc(text, size + CHUNK_BYTES + 1, 1);
        got = TEMP_FAILURE_RETRY(read(fd, text + size, CHUNK_BYTES));
        if (got < 0) {
            free(text);
            return NULL;
        }
        size += (size_t)got;
    } while (got && size < FILE_MAX_BYTES);
    text[size] = '\0';
    text_trim(text);
    return text;
}

char *file_read(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *path = xvasprintf(format, arguments);
    va_end(arguments);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char *text = fd < 0 ? NULL : fd_read_text(fd);
    int errnum = errno;
    free(path);
    fd_close(&fd);
    errno = errnum;
    return text;
}

int folder_list(string_list *names, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *path = xvasprintf(format, arguments);
    va_end(arguments);
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, versionsort);
    int status = count < 0 ? -errno : 0;
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            string_list_add(names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    free(path);
    return status;
}

void fd_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}
