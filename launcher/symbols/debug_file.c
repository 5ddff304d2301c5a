#include "symbols/debug_file.h"

#include "base/file.h"
#include "base/library.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_DIRECTORY "/usr/lib/debug"

int regular_file_open(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *path = xvasprintf(format, arguments);
    va_end(arguments);
    struct stat status;
    int fd = stat(path, &status) < 0 ? -errno : -ENOEXEC;
    if (fd == -ENOEXEC && S_ISREG(status.st_mode) &&
        (fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        fd = -errno;
    free(path);
    return fd;
}

/* zlib is loaded on demand like libelf, which has brought it in already. */
static bool file_has_crc(int fd, uint32_t expected)
{
    static const char *const names[] = {"crc32", NULL};
    struct {
        __typeof__(crc32) *crc32;
    } zlib;
    struct error ignored;
    if (library_load("libz.so.1", names, &zlib, &ignored) < 0)
        return false;
    unsigned long crc = 0;
    unsigned char chunk[1 << 16];
    for (ssize_t got; (got = read(fd, chunk, sizeof chunk)) > 0;)
        crc = zlib.crc32(crc, chunk, (unsigned)got);
    return crc == expected;
}

/* Another build's symbols would give wrong names. The checksum serves only without a build id,
 * since it needs the whole file. */
static struct elf_file *candidate_accept(int fd, const char *build_id, uint32_t crc)
{
    if (fd < 0 || (!*build_id && !file_has_crc(fd, crc))) {
        fd_close(&fd);
        return NULL;
    }
    struct error ignored;
    struct elf_file *debug = elf_file_open(fd, &ignored);
    if (debug && elf_file_unstripped(debug) && strcmp(elf_file_build_id(debug), build_id) == 0)
        return debug;
    elf_file_close(debug);
    return NULL;
}

static struct elf_file *root_search(const struct elf_file *file, const char *root, const char *path)
{
    static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {DEBUG_DIRECTORY, ""}};
    const char *id = elf_file_build_id(file), *slash = strrchr(path, '/');
    uint32_t crc = 0;
    const char *link = elf_file_debug_link(file, &crc);
    struct elf_file *debug = NULL;
    if (*id) {
        int fd =
            regular_file_open("%s" DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", root, id, id + 2);
        debug = candidate_accept(fd, id, crc);
    }
    for (size_t i = 0; !debug && link && slash && i < sizeof places / sizeof *places; i++) {
        int fd = regular_file_open("%s%s%.*s%s/%s", root, places[i][0], (int)(slash - path), path,
                                   places[i][1], link);
        debug = candidate_accept(fd, id, crc);
    }
    return debug;
}

struct elf_file *debug_file_open(const struct elf_file *file, const char *root, const char *path)
{
    if (elf_file_unstripped(file))
        return NULL;
    struct elf_file *debug = *root ? root_search(file, root, path) : NULL;
    return debug ? debug : root_search(file, "", path);
}
