/* A process that cleans up after the launcher, should that be killed. */
#pragma once

#include <sys/types.h>

struct dir_cleaner {
    pid_t pid; /* 0 or less: there is none */
    int lifeline[2];
    void (*chore)(const char *path);
    const char *path;
    char *stack;
};

/* The chore may only make system calls. The janitor and the path must stay where they are. */
void dir_cleaner_start(struct dir_cleaner *dir_cleaner, void (*chore)(const char *path),
                       const char *path);

/* Ends it with its chore undone. */
void dir_cleaner_stop(struct dir_cleaner *dir_cleaner);
