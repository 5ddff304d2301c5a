/* Finds the files that name a sampled object's code, and checks that they are the right ones. */
#pragma once

#include "model/sampling/task_records.h"
#include "symbols/elf_file.h"

#include <sys/types.h>

/* The file that was mapped, or the vDSO. A file that has taken its path since is refused. */
struct elf_file *object_elf_open(const struct code_object *object, struct error *error);

/* What must be learnt of a process while it lives, to find its perf map afterwards. */
struct map_owner {
    int pid;    /* in its own namespace */
    uid_t uid;  /* ours, if it had gone already */
    int tmp_fd; /* its /tmp, if that is not ours; else -1 */
};

void map_owner_learn(struct map_owner *owner, int pid);

/* A descriptor of the perf map, or -1 with the reason and the remedy. */
int object_map_open(const struct code_object *object, const struct map_owner *owner,
                    struct error *error);
