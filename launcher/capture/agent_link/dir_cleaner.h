/* A process that removes the socket directory if the launcher is killed. */
#pragma once

#include <sys/types.h>

struct dir_cleaner {
    pid_t pid;       /* 0 or less: there is none */
    int pipe_fds[2]; /* its read end sees end of file when the launcher dies */
    void (*remove)(const char *path);
    const char *path;
    char *stack;
};

/* remove may only make system calls. The process uses the struct and the path in place. */
void dir_cleaner_start(struct dir_cleaner *dir_cleaner, void (*remove)(const char *path),
                       const char *path);

/* Kills the process, which then removes nothing. */
void dir_cleaner_stop(struct dir_cleaner *dir_cleaner);
