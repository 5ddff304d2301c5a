/* From a place in a sampled object to a frame with names. */
#pragma once

#include "model/sampling/profile.h"
#include "model/sampling/task_records.h"

struct object_names;

/* Call it soon after the object's first sample: with hold, it opens the object's files while the
 * process's /proc entries still exist. The object's path must outlive the result. */
struct object_names *object_names_create(const struct code_object *object, bool hold);

/* The first call reads the symbols. The frame's strings live as long as names. */
struct frame object_names_frame(struct object_names *names, uint64_t place);

/* Why frames that were asked for lack names, with the remedy; or NULL. */
const char *object_names_problem(const struct object_names *names);

void object_names_free(struct object_names *names);
