/* Opens counters on processes and threads that are already running. */
#pragma once

#include "capture/counters/counters.h"

/* Gives the run-time address of a function in a process. */
typedef int (*function_finder)(int pid, const char *name, uint64_t *address, struct error *error);

struct attachment {
    const id_list *pids, *tids;
    function_finder find;
    id_list opened; /* threads */
    bool doubtful;  /* a thread that started meanwhile may be missing */
};

/* Fills in the counters' addresses for one process. */
int attach_find_functions(struct counters *counters, int pid, function_finder find,
                          struct error *error);

int attach_open(struct attachment *attachment, struct counters *counters, struct error *error);

/* Whether any target is still there. */
bool attach_alive(const struct attachment *attachment);
