/* From an agent's record to a mark. */
#pragma once

#include "capture/agent_link/clients.h"
#include "capture/agent_link/ring_reader.h"
#include "capture/counters/read_layout.h"

struct mark_decoder {
    const struct plan *plan;
    const struct read_layout *tree, *own; /* own is NULL where threads may not count alone */
    bool usage;                           /* readings end with getrusage's words */
    int64_t origin_ns;
    struct count *counts;
    struct usage tree_usage; /* of all writers, while they had a window open */
    size_t open_writers;
};

size_t mark_decoder_reading_words(const struct mark_decoder *decoder,
                                  const struct read_layout *layout);

/* The mark is valid until the next call. */
struct mark mark_decoder_decode(struct mark_decoder *decoder, const struct ring_record *record,
                                struct agent_client *writer);
void mark_decoder_writer_exit(struct mark_decoder *decoder, const struct agent_client *writer);
