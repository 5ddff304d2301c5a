/* How a run is to be simulated, and whom it tells of what it finds. */
#pragma once

#include "base/error.h"
#include "model/simulation.h"

struct simulation_progress {
    int64_t elapsed_ns;
    uint64_t windows; /* that were closed */
};

struct simulation_request {
    char *valgrind; /* the program's path */
    /* Simulation starts at each process's first counted window. Up to there it runs ten times
     * faster. */
    bool from_first_mark;
    const char *caveat;     /* why a whole process's counts are only estimates, or NULL */
    uint64_t skip;          /* as in the window rules */
    unsigned profile_kinds; /* the costs whose sum goes to the profile; 0: there is none */
    bool stacks;

    int (*dump_read)(const char *path, const struct dump_sink *sink, struct error *error);
    void *context;
    /* tid is 0 for a thread that has made no mark of thread scope. */
    void (*profile_add)(void *context, int32_t tid, const struct frame *frames, size_t depth,
                        uint64_t weight);
    void (*progress)(void *context, const struct simulation_progress *progress);
};
