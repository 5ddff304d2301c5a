#include "capture/agent_link/ring_reader.h"

#include <string.h>

void ring_reader_init(struct ring_reader *reader, struct control_page *page, size_t reading_words)
{
    *reader = (struct ring_reader){.page = page, .reading_words = reading_words};
    page->magic = CONTROL_MAGIC;
    page->progress = CONTROL_MAGIC;
    page->version = CONTROL_VERSION;
    page->size = sizeof *page;
}

static bool claim_is_taken(uint64_t claim, uint64_t position)
{
    return claim_is(claim, position, CLAIM_WRITING) || claim_is(claim, position, CLAIM_DONE);
}

static void end_note(void *end, uint32_t client, uint64_t slot_end)
{
    (void)client;
    *(uint64_t *)end = slot_end;
}

/* Unless the ring is full, its next cell is free or has just been claimed. A client moves head on
 * before it finishes its slot. */
static bool head_is_sound(const struct ring_reader *reader, uint64_t head)
{
    if (head - reader->tail >= RING_CELLS)
        return head - reader->tail == RING_CELLS;
    uint64_t claim = reader->page->claims[head % RING_CELLS];
    return claim == claim_make(head, CLAIM_FREE, 0, 0) || claim_is(claim, head, CLAIM_WRITING) ||
           (claim_is(claim, head, CLAIM_DONE) && reader->page->head != head);
}

bool ring_end(const struct ring_reader *reader, uint64_t *end)
{
    const struct control_page *page = reader->page;
    uint64_t head = page->head;
    bool whole = page->magic == CONTROL_MAGIC && page->tail == reader->tail && !page->closed &&
                 head_is_sound(reader, head) && progress_decode(page->progress) != PROGRESS_UNKNOWN;
    *end = whole ? head : reader->tail;
    if (!whole)
        ring_preview(reader, reader->tail + RING_CELLS, end_note, end);
    return whole;
}

static void slot_release(struct ring_reader *reader, uint32_t cells)
{
    for (uint64_t position = reader->tail; position < reader->tail + cells; position++)
        atomic_store_explicit(&reader->page->claims[position % RING_CELLS],
                              claim_make(position + RING_CELLS, CLAIM_FREE, 0, 0),
                              memory_order_relaxed);
    reader->tail += cells;
    /* Release: a client that sees the room also sees its cells free. */
    atomic_store_explicit(&reader->page->tail, reader->tail, memory_order_release);
}

static bool record_check(struct ring_reader *reader, size_t size_bytes, struct ring_record *record)
{
    struct control_record *head = &record->head;
    memcpy(head, reader->copy, sizeof *head);
    size_t words = RECORD_HEAD_WORDS + (head->kind < RECORD_RESTART ? reader->reading_words : 0);
    if (head->kind >= RECORD_KINDS || head->text_size > CONTROL_TEXT_MAX_BYTES ||
        words * 8 + head->text_size > size_bytes)
        return false;
    unsigned char *text = (unsigned char *)(reader->copy + words);
    uint64_t sum = record->client;
    for (size_t i = 0; i < head->text_size; i++)
        sum = checksum_add(sum, text[i]);
    for (size_t i = 1; i < words; i++)
        sum = checksum_add(sum, reader->copy[i]);
    text[head->text_size] = '\0';
    record->readings = reader->copy + RECORD_HEAD_WORDS;
    record->text = (const char *)text;
    return sum == head->checksum && progress_decode(head->progress) != PROGRESS_UNKNOWN;
}

enum ring_outcome ring_take(struct ring_reader *reader, uint64_t end, struct ring_record *record)
{
    if (reader->tail == end)
        return RING_EMPTY;
    size_t index = reader->tail % RING_CELLS;
    /* Acquire: pairs with the client's commit. */
    uint64_t claim = atomic_load_explicit(&reader->page->claims[index], memory_order_acquire);
    uint32_t cells = claim_cells(claim);
    if (!claim_is_taken(claim, reader->tail) || cells > end - reader->tail)
        return RING_DAMAGED;
    record->client = claim_writer(claim);
    if (claim_is(claim, reader->tail, CLAIM_WRITING)) {
        reader->unfinished_cells = cells;
        return RING_UNFINISHED;
    }
    memcpy(reader->copy, (char *)reader->page->cells + index * CELL_BYTES, cells * CELL_BYTES);
    if (!record_check(reader, cells * CELL_BYTES, record))
        return RING_DAMAGED;
    slot_release(reader, cells);
    return RING_RECORD;
}

void ring_skip(struct ring_reader *reader)
{
    slot_release(reader, reader->unfinished_cells);
}

void ring_preview(const struct ring_reader *reader, uint64_t end,
                  void (*visit)(void *context, uint32_t client, uint64_t slot_end), void *context)
{
    for (uint64_t position = reader->tail; position < end;) {
        uint64_t claim = reader->page->claims[position % RING_CELLS];
        if (!claim_is_taken(claim, position))
            return;
        position += claim_cells(claim);
        visit(context, claim_writer(claim), position);
    }
}
