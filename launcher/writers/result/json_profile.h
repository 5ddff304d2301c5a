/* A benchmark's samples and thread states in a result's JSON. */
#pragma once

#include "model/benchmark.h"

#include <jansson.h>
#include <stdint.h>

/* Adds `hot` and `threads` to the benchmark's object, where it has them. */
void json_profile_write(json_t *object, const struct benchmark *benchmark);

/* A count as an integer, since a double would round it above 2^53. */
json_t *json_count(uint64_t count);

/* {"threads": [...]}, the longest running first. */
json_t *json_thread_states(const struct thread_states *states, bool runqueue_only);

/* Adds what the samples missed, or that the counts are simulated. */
void json_profile_put_caveats(json_t *object, const struct profile *profile);
