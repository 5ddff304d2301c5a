/* Holds a command still at its start, so that breakpoints can be put on its functions. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* Before the command is released. */
int tracee_seize(pid_t pid, struct error *error);

/* Runs it through its exec and on to its entry point, where its libraries are loaded. */
int tracee_run_to_entry(pid_t pid, struct error *error);

void tracee_release(pid_t pid);
