/* Tells which of Callgrind's files have been written to their end, in that order. */
#pragma once

#include "base/array.h"
#include "base/error.h"

enum dump_file_kind {
    FILE_DUMP,
    FILE_PROCESS, /* made empty when a program starts; without separate threads also its last dump
                   */
    FILE_LOG,     /* closed after its program's end, and that of the children which inherit it */
};

struct dump_file {
    enum dump_file_kind kind;
    int pid;
    char *path;
};

struct dump_watch {
    const char *folder;
    int fd;
    bool overflowed; /* some files went unnoticed */
    ARRAY(struct dump_file) closed;
};

int dump_watch_open(struct dump_watch *watch, const char *folder, struct error *error);

/* Appends to the closed files. */
void dump_watch_collect(struct dump_watch *watch);
void dump_watch_clear(struct dump_watch *watch);
void dump_watch_close(struct dump_watch *watch);

/* Whether the file ends as a dump does. */
bool dump_file_is_whole(const char *path);
