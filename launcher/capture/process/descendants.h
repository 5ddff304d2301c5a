/* Looks at a command's processes now and then: what they run, and how long they wait for a CPU. */
#pragma once

#include "base/array.h"
#include "base/intern.h"

#include <stdint.h>

struct cpu_times {
    uint64_t running_ns, waiting_ns;
};

struct seen_program {
    char *path;
    string_list command;
};

struct descendants {
    int64_t due_ns;
    struct intern tids, command_lines;
    ARRAY(struct cpu_times) threads; /* the latest totals, in the order of tids */
    ARRAY(struct seen_program) programs;
};

/* Does nothing if the last look was recent. now_ns counts from the run's start. */
void descendants_look(struct descendants *seen, int pid, int64_t now_ns);

/* Reads one thread, which may be a zombie. */
void descendants_read_thread(struct descendants *seen, int pid, int tid);

/* The sum of all threads; zeros if they account for too little of the command's CPU time. */
struct cpu_times descendants_cpu_times(const struct descendants *seen, uint64_t cpu_ns);

void descendants_free(struct descendants *seen);
