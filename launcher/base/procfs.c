#include "base/procfs.h"

#include "base/file.h"

#include <dirent.h>
#include <string.h>

enum {
    STAT_FLAGS = 6 /* counted from the state */,
    FLAG_EXITING = 0x4 /* the kernel's PF_EXITING */
};

bool procfs_list_threads(int pid, id_list *tids)
{
    char *path = xasprintf("/proc/%d/task", pid);
    DIR *folder = opendir(path);
    free(path);
    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            *array_push(tids) = (int)strtol(entry->d_name, NULL, 10);
    closedir(folder);
    return true;
}

void procfs_list_children(int pid, id_list *pids)
{
    id_list tids = {0};
    procfs_list_threads(pid, &tids);
    ARRAY_EACH (tid, &tids) {
        char *text = file_read("/proc/%d/task/%d/children", pid, *tid);
        long child;
        for (char *next = text; next && (child = strtol(next, &next, 10)) > 0;)
            *array_push(pids) = (int)child;
        free(text);
    }
    array_free(&tids);
}

const char *procfs_stat_fields(const char *stat)
{
    /* The name before them may hold any character. */
    const char *end = stat ? strrchr(stat, ')') : NULL;
    return end && end[1] ? end + 2 : NULL;
}

bool procfs_thread_alive(int tid)
{
    char *stat = file_read("/proc/%d/task/%d/stat", tid, tid);
    const char *fields = procfs_stat_fields(stat);
    const char *flags = fields;
    for (int i = 0; i < STAT_FLAGS && flags; i++)
        flags = strchr(flags + 1, ' ');
    bool alive = flags && !strchr("ZX", fields[0]) && !(strtoul(flags, NULL, 10) & FLAG_EXITING);
    free(stat);
    return alive;
}

long procfs_status_number(const char *status, const char *label)
{
    size_t length = strlen(label);
    for (const char *line = status; line && (line = strchr(line, '\n')); line++)
        if (strncmp(line + 1, label, length) == 0 && line[1 + length] == ':')
            return strtol(line + length + 2, NULL, 10);
    return -1;
}

static long status_read_number(int tid, const char *label)
{
    char *status = file_read("/proc/%d/status", tid);
    long number = procfs_status_number(status, label);
    free(status);
    return number;
}

bool procfs_process_alive(int pid)
{
    return procfs_thread_alive(pid) || status_read_number(pid, "Threads") > 1;
}

int procfs_process_of(int tid)
{
    return (int)status_read_number(tid, "Tgid");
}
