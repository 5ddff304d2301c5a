/* The text that `perf script` prints, with any choice of its fields. */
#pragma once

#include "base/input.h"
#include "model/sampling/profile.h"

struct perf_script_request {
    const char *event; /* NULL: the first in the text */
    bool addresses;    /* keep the address and offset of each stack's leaf */
};

/* Whether the line can only be a sample's. May change it. */
bool perf_script_detect(char *line);

/* The profile of one event, or NULL. Appends to warnings. */
struct profile *perf_script_read(struct input *input, const struct perf_script_request *request,
                                 string_list *warnings, struct error *error);
