/* The events of one `perf script` text, of which one is read. */
#pragma once

#include "base/error.h"
#include "readers/perf_script/stacks.h"

struct script_event {
    uint64_t samples;
    size_t first_line, last_line;
    struct script_stacks *stacks; /* NULL unless it is a spelling of the wanted event */
};

/* Start with {.wanted = ..., .addresses = ...}. */
struct script_events {
    const char *wanted; /* NULL: the first */
    bool addresses;
    struct intern names;
    ARRAY(struct script_event) list; /* one for each name */
};

/* Finds the event or adds it; NULL when there are EVENTS_MAX already. */
struct script_event *script_events_get(struct script_events *events, struct slice name);

/* Gives the wanted event's profile, and a warning that names the others. */
struct profile *script_events_finish(struct script_events *events, string_list *warnings,
                                     struct error *error);

void script_events_free(struct script_events *events);
