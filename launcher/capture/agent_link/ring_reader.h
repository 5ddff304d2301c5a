/* The launcher's side of the ring in control_page.h. The workload can write anything anywhere in
 * the page, at any time: each record is copied out and checked before it is believed. */
#pragma once

#include "control_page.h"

#include <stdbool.h>

enum { RECORD_MAX_WORDS = RECORD_MAX_CELLS * CELL_BYTES / 8 };

struct ring_reader {
    struct control_page *page;
    size_t reading_words; /* of a record that has readings */
    uint64_t tail;
    uint32_t unfinished_cells;
    uint64_t copy[RECORD_MAX_WORDS + 1];
};

/* Valid until the next one is taken. */
struct ring_record {
    uint32_t client;
    struct control_record head;
    const uint64_t *readings;
    const char *text; /* followed by a NUL */
};

enum ring_outcome {
    RING_RECORD,
    RING_EMPTY,
    RING_UNFINISHED, /* the record's client has claimed the next slot and not filled it */
    RING_DAMAGED,
};

/* Also writes the head of the new page. */
void ring_reader_init(struct ring_reader *reader, struct control_page *page, size_t reading_words);

/* The position up to which slots have been claimed. If the page is damaged it gives false, and as
 * far as the claims themselves lead: their records can still prove that they are whole. */
bool ring_end(const struct ring_reader *reader, uint64_t *end);

enum ring_outcome ring_take(struct ring_reader *reader, uint64_t end, struct ring_record *record);

/* Steps over the unfinished slot of a client that is gone. */
void ring_skip(struct ring_reader *reader);

/* Calls back with the client and the end of each slot between the tail and end. */
void ring_preview(const struct ring_reader *reader, uint64_t end,
                  void (*visit)(void *context, uint32_t client, uint64_t slot_end), void *context);
