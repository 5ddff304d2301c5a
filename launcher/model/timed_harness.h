/* Harnesses that repeat their work for a fixed time. The cost of such a process stays the same when
 * the work gets slower, so only marks inside it can tell a change. */
#pragma once

#include "base/array.h"

/* The name of the harness that a command line starts, or NULL. */
const char *timed_harness_in_command(const string_list *command);

/* What its user can do to compare two versions. The name may be one that this release lacks. */
const char *timed_harness_remedy(const char *name);
