/* Where the readers of other tools' counts push what they find. */
#pragma once

#include "base/error.h"
#include "model/benchmark.h"
#include "model/records.h"

/* It stays valid until its run ends; the channels' statuses are final only then. */
struct count_run {
    const struct channel *channels;
    size_t channel_count;
    enum scope scope;
    long cpus;           /* at least so many were counted */
    const char *command; /* or NULL */
    /* Where the values are means over repeats: one for each channel, and the elapsed time's; else
     * NULL. */
    const struct stated_error *errors;
    struct stated_error time_error;
    struct profile **hot; /* or NULL; the sink may take the profile, and then leaves NULL */
};

/* For each run in a file: begin, one interval or more, and end. An interval from 0 to 0 is a whole
 * run of unknown length. After a failure, the run in progress gets no end. */
struct count_sink {
    void *context;
    void (*begin)(void *context, const struct count_run *run);
    void (*interval)(void *context, const struct interval *interval);
    int (*end)(void *context, struct error *error);
};
