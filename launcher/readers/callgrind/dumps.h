/* Callgrind's file format: one or more dumps, each with a head and the costs of source lines. */
#pragma once

#include "base/input.h"
#include "model/simulation.h"

/* Fails where a dump's lines do not add up to the totals that end it, as when it is cut short. */
int callgrind_dumps_read(struct input *input, const struct dump_sink *sink, struct error *error);
