/* The events that a machine has names for, and whether each can be counted there. */
#pragma once

#include "model/metric.h"

struct catalog_entry {
    struct metric_info info; /* as a run would give it; the key is the name */
    const char *kind;        /* software, hardware, cache, raw, pmu, vendor, tracepoint or entry */
    char *description;       /* or NULL */
};

struct catalog {
    ARRAY(struct catalog_entry) entries;
    string_list warnings;
};

void catalog_free(struct catalog *catalog);
