/* A benchmark's samples and thread states, from a result's JSON. */
#pragma once

#include "base/error.h"
#include "model/benchmark.h"

#include <jansson.h>

/* Reads `hot` and `threads` of the benchmark's object, where it has them. */
int json_profile_read(const json_t *object, struct benchmark *into, struct error *error);
