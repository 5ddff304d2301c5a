/* What the kernel tells of threads: samples, and all that is needed to place and name them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TASK_NAME_BYTES = 16, BUILD_ID_TEXT_BYTES = 41 };

/* Tells one file from another that later takes its path. The kernel gives one of the two. */
struct file_identity {
    uint64_t inode;                     /* or 0 */
    char build_id[BUILD_ID_TEXT_BYTES]; /* in hex, or "" */
};

struct code_mapping {
    uint64_t start, end, offset;
    struct file_identity identity;
    char path[]; /* as in /proc/PID/maps */
};

struct sample {
    uint64_t period;
    uint32_t depth, kernel_depth; /* the first kernel_depth addresses are the kernel's */
    uint64_t addresses[];         /* leaf first; a caller's lies inside its call instruction */
};

struct task_description {
    char name[TASK_NAME_BYTES];
    int64_t started_ns; /* of the process */
    bool runnable;
};

enum task_event {
    TASK_SAMPLE,
    TASK_MAP,
    TASK_FOUND, /* it was there before the run */
    TASK_RENAME,
    TASK_EXEC,
    TASK_FORK,
    TASK_EXIT,
    TASK_WAKE, /* has only a tid, which may be any on the machine */
    TASK_SWITCH_IN,
    TASK_PREEMPT,
    TASK_SLEEP,
};

/* Times are on CLOCK_MONOTONIC. */
struct task_record {
    enum task_event event;
    int32_t pid, tid;
    uint32_t cpu;
    int64_t time_ns;
    union {
        struct sample *sample;
        struct code_mapping *mapping;
        struct task_description *description; /* found, rename, exec */
        int32_t parent_tid;                   /* fork */
        int64_t waited_ns; /* switch in: since a wake-up that has no record of its own */
    };
};

enum object_kind { OBJECT_UNKNOWN, OBJECT_KERNEL, OBJECT_VDSO, OBJECT_FILE, OBJECT_JIT };

/* Code that a sample fell in. A place is an offset in a file or the vDSO, else an address. */
struct code_object {
    enum object_kind kind;
    char *path; /* for JIT code: the files that its process maps, each followed by a newline */
    struct file_identity identity;
    int32_t pid;         /* a process that had it mapped */
    uint64_t start, end; /* and where */
    int64_t since_ns;    /* when it was mapped; for JIT code, when its program started */
};
