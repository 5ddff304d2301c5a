/* Folds the frames of `perf script`, as they come, into one event's profile. */
#pragma once

#include "model/sampling/profile.h"
#include "readers/perf_script/line.h"

struct script_stacks;

/* Without addresses, stacks that differ only in those are one. */
struct script_stacks *script_stacks_create(const char *event, bool addresses);

/* Frees all but the profile, and returns that. */
struct profile *script_stacks_finish(struct script_stacks *stacks);

void script_stacks_open(struct script_stacks *stacks, const struct script_header *header);

/* Adds the next caller from its address and the text after that. False where the stack is as deep
 * as it can be. */
bool script_stacks_push(struct script_stacks *stacks, uint64_t address, struct slice text);

/* Forgets the open sample's frames. */
void script_stacks_clear(struct script_stacks *stacks);

/* Counts the open sample. One that is not closed is forgotten. */
void script_stacks_close(struct script_stacks *stacks);
