/* How much of each count came from each CPU or thread, between the delay and the length. */
#pragma once

#include "capture/run_context.h"

/* A zeroed one keeps nothing. */
struct slot_breakdown {
    const struct read_layout *layout;
    string_list names; /* of the layout's slots */
    int64_t previous_ns;
    uint64_t *previous_words;
    double *increases; /* of each word */
};

void slot_breakdown_init(struct slot_breakdown *breakdown, const struct read_layout *layout);

/* Takes in a reading, made at that time on CLOCK_MONOTONIC. */
void slot_breakdown_add(struct slot_breakdown *breakdown, const struct run_context *run,
                        const uint64_t *words, int64_t time_ns);

void slot_breakdown_send(const struct slot_breakdown *breakdown, const struct capture_sink *sink);
void slot_breakdown_free(struct slot_breakdown *breakdown);
