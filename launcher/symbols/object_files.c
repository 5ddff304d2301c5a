#include "symbols/object_files.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/process_maps.h"
#include "base/procfs.h"
#include "symbols/debug_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* File times, and a process's start in /proc, go by ticks of up to 10 ms each. */
#define TICKS_SLACK_NS (20 * NS_PER_MS)

static const struct {
    const char *file, *advice;
} runtimes[] = {
    {"/libj9vm", "start it with -XX:+PerfTool"},
    {"/libjvm.so", "start it with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit and let it "
                   "exit, or run `jcmd PID Compiler.perfmap` before the measurement ends"},
    {"/node\n", "start it with --perf-basic-prof"},
    {"/libnode", "start it with --perf-basic-prof"},
    {"python3", "start it with -X perf"},
    {"/libcoreclr", "set DOTNET_PerfMapEnabled=1"},
    {"", "runtimes write one with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit (HotSpot), "
         "-XX:+PerfTool (OpenJ9), --perf-basic-prof (Node) or -X perf (Python)"},
};

/* How long after a time on CLOCK_MONOTONIC a file was stamped. */
static double stamp_lead_ns(struct timespec stamp, int64_t time_ns)
{
    double age_ns =
        (double)clock_ns(CLOCK_REALTIME) - (double)stamp.tv_sec * 1e9 - (double)stamp.tv_nsec;
    return (double)(clock_ns(CLOCK_MONOTONIC) - time_ns) - age_ns;
}

/* Used where there is no build id. On overlayfs, stat can report another inode than the mapping. */
static bool inode_matches(int fd, const struct code_object *object, bool by_path)
{
    struct stat status;
    struct statfs system;
    if (fstat(fd, &status) < 0 || fstatfs(fd, &system) < 0)
        return false;
    bool untouched = stamp_lead_ns(status.st_ctim, object->since_ns) <= 0;
    if (status.st_ino == object->identity.inode)
        return untouched || stamp_lead_ns(status.st_mtim, object->since_ns) <= 0;
    return by_path && untouched && system.f_type == OVERLAYFS_SUPER_MAGIC;
}

static struct elf_file *candidate_open(int fd, const struct code_object *object, bool by_path,
                                       struct error *error)
{
    if (fd < 0) {
        error_format(error, "%s", strerror(-fd));
        return NULL;
    }
    const char *id = object->identity.build_id;
    bool same = *id || inode_matches(fd, object, by_path);
    struct elf_file *file = elf_file_open(fd, error);
    if (!file || (same && (!*id || strcmp(elf_file_build_id(file), id) == 0)))
        return file;
    error_format(error, "it is damaged, or was replaced after it had been loaded");
    elf_file_close(file);
    return NULL;
}

static struct elf_file *file_open(const struct code_object *object, struct error *error)
{
    struct error ignored;
    int pid = object->pid, fd = regular_file_open("/proc/%d/root%s", pid, object->path);
    if (fd < 0)
        fd = regular_file_open("%s", object->path);
    struct elf_file *file = candidate_open(fd, object, true, error);
    /* A live process still holds a file that was deleted or rebuilt. */
    if (!file)
        file = candidate_open(regular_file_open("/proc/%d/exe", pid), object, false, &ignored);
    if (!file) {
        fd = regular_file_open("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, object->start,
                               object->end);
        file = candidate_open(fd, object, false, &ignored);
    }
    return file;
}

/* All processes of one word size have the same vDSO. */
static struct elf_file *vdso_open(const struct code_object *object, struct error *error)
{
    uint64_t own = getauxval(AT_SYSINFO_EHDR);
    process_map_list maps = {0};
    process_maps_read(&maps, getpid());
    struct elf_file *file = NULL;
    error_format(error, "it is not the one that perfwrap itself has");
    ARRAY_EACH (map, &maps)
        if (map->start == own && (own > UINT32_MAX) == (object->start > UINT32_MAX))
            file = elf_file_open_image((void *)(uintptr_t)own, map->end - own, error);
    process_maps_free(&maps);
    return file;
}

struct elf_file *object_elf_open(const struct code_object *object, struct error *error)
{
    return object->kind == OBJECT_VDSO ? vdso_open(object, error) : file_open(object, error);
}

void map_owner_learn(struct map_owner *owner, int pid)
{
    char *status = file_read("/proc/%d/status", pid);
    owner->pid = (int)procfs_status_number(status, "NSpid", pid);
    owner->uid = (uid_t)procfs_status_number(status, "Uid", geteuid());
    free(status);

    char path[32];
    snprintf(path, sizeof path, "/proc/%d/root/tmp", pid);
    struct stat theirs, ours;
    bool apart =
        stat(path, &theirs) == 0 &&
        (stat("/tmp", &ours) < 0 || theirs.st_dev != ours.st_dev || theirs.st_ino != ours.st_ino);
    owner->tmp_fd = apart ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
}

static int map_check(int fd, const char *path, const struct code_object *object,
                     const struct map_owner *owner, struct error *error)
{
    struct stat status;
    if (fd < 0 && errno == ENOENT)
        return error_set(error, "its process wrote no /tmp/perf-PID.map");
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_set(error, "cannot read %s (%s)", path,
                         errno == ELOOP ? "it is a link" : strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s is no regular file", path);
    if (status.st_uid != owner->uid && status.st_uid != 0)
        return error_set(error, "%s belongs to user %u, not to the process's user or root", path,
                         status.st_uid);
    if (stamp_lead_ns(status.st_mtim, object->since_ns) < -TICKS_SLACK_NS)
        return error_set(error, "%s is stale: it is older than the process", path);
    return 0;
}

int object_map_open(const struct code_object *object, const struct map_owner *owner,
                    struct error *error)
{
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", owner->pid);
    int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int fd = owner->tmp_fd < 0 ? open(path, flags)
                               : openat(owner->tmp_fd, strrchr(path, '/') + 1, flags);
    struct error reason;
    if (map_check(fd, path, object, owner, &reason) == 0)
        return fd;
    fd_close(&fd);
    size_t runtime = 0;
    while (!strstr(object->path, runtimes[runtime].file))
        runtime++;
    return error_set(error, "%s; %s", reason.text, runtimes[runtime].advice);
}
