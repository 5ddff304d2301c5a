/* A profile's stacks by name alone, root first and in alphabetical order: what folded stacks and
 * flame graphs show. */
#pragma once

#include "model/sampling/profile.h"

struct call_path {
    const uint32_t *labels; /* the thread's, then the frames' */
    size_t length;
    struct sample_sum sampled;
};

struct call_paths {
    string_list labels; /* in alphabetical order */
    uint32_t *storage;
    ARRAY(struct call_path) paths; /* each before those that continue it */
};

struct call_paths call_paths_build(const struct profile *profile);
void call_paths_free(struct call_paths *paths);
