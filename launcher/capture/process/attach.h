/* Opens counters on processes and threads that are already running. */
#pragma once

#include "capture/counters/counters.h"

/* Gives the run-time address of a function in a process. */
typedef int (*function_finder)(int pid, const char *name, uint64_t *address, struct error *error);

/* Fills in the counters' addresses for one process. */
int attach_find_functions(struct counters *counters, int pid, function_finder find,
                          struct error *error);

/* Lists the threads in the target. *missing tells whether one that started meanwhile may be left
 * out. */
int attach_open(struct capture_target *target, struct counters *counters, function_finder find,
                bool *missing, struct error *error);

/* Whether any target is still there. */
bool attach_alive(const struct capture_target *target);
