/* How much of each count came from each CPU or thread, between the delay and the length. */
#pragma once

#include "capture/run_context.h"

/* A zeroed one keeps nothing. */
struct slot_shares {
    const struct read_layout *layout;
    string_list names; /* of the layout's slots */
    int64_t previous_ns;
    uint64_t *previous_words;
    double *increases; /* of each word */
};

void slot_shares_init(struct slot_shares *shares, const struct read_layout *layout);

/* Takes in a reading, made at that time on CLOCK_MONOTONIC. */
void slot_shares_add(struct slot_shares *shares, const struct run_context *run,
                     const uint64_t *words, int64_t time_ns);

void slot_shares_send(const struct slot_shares *shares, const struct capture_sink *sink);
void slot_shares_free(struct slot_shares *shares);
