#include "capture/agent_link/drain.h"

#include <sys/param.h>

static void slot_note(void *context, uint32_t number, uint64_t slot_end)
{
    struct agent_client *writer = agent_clients_find(context, number);
    if (writer)
        writer->last_end = slot_end;
}

/* Ends the writers that are gone and have no slot left; gives where the next one's last slot ends.
 * So a window that a killed process left open does not swallow those that came after its death. */
static uint64_t agent_clients_retire(struct ring_drain *inbox)
{
    uint64_t next = UINT64_MAX;
    for (size_t i = inbox->writers.live.count; i-- > 0;) {
        struct agent_client *writer = &inbox->writers.live.items[i];
        if (writer->gone && writer->last_end > inbox->reader.tail) {
            next = MIN(next, writer->last_end);
        } else if (writer->gone) {
            inbox->sink->writer_exit(inbox->sink->context, writer->number);
            mark_decoder_writer_exit(&inbox->decoder, writer);
            agent_clients_remove(&inbox->writers, writer);
        }
    }
    return next;
}

static void record_deliver(struct ring_drain *inbox, const struct ring_record *record,
                           struct agent_client *writer)
{
    const struct capture_sink *sink = inbox->sink;
    inbox->calibrated |= !(record->head.flags & RECORD_REHEARSAL);
    if (record->head.kind == RECORD_WARNING) {
        sink->warning(sink->context, record->text);
        return;
    }
    struct mark mark = mark_decoder_decode(&inbox->decoder, record, writer);
    sink->mark(sink->context, &mark);
}

/* Returns whether to go on. */
static bool slot_take(struct ring_drain *inbox, uint64_t end, bool last)
{
    struct ring_record record = {0};
    enum ring_outcome outcome = ring_take(&inbox->reader, end, &record);
    if (outcome == RING_EMPTY)
        return false;
    struct agent_client *writer = agent_clients_find(&inbox->writers, record.writer);
    /* A writer that was killed between claiming a slot and moving head on is retired before the
     * slot comes into view. */
    bool issued = record.writer && record.writer <= inbox->writers.issued;
    bool known = writer || (outcome == RING_UNFINISHED && issued);
    if (outcome == RING_DAMAGED || !known) {
        inbox->damaged = true;
        return false;
    }
    if (outcome == RING_RECORD) {
        record_deliver(inbox, &record, writer);
    } else if (writer && !writer->gone && !last) {
        inbox->blocked = true;
        return false;
    } else {
        ring_skip(&inbox->reader);
    }
    return true;
}

static void slots_take(struct ring_drain *inbox, bool last)
{
    /* A writer that is found alive was so for every slot before end, and one that is found gone has
     * no slot beyond later_end. */
    uint64_t end, later_end;
    bool whole = ring_end(&inbox->reader, &end);
    bool any_gone = agent_clients_check(&inbox->writers);
    if (!ring_end(&inbox->reader, &later_end)) {
        whole = false;
        end = later_end;
    }
    if (any_gone)
        ring_preview(&inbox->reader, later_end, slot_note, &inbox->writers);

    uint64_t next_exit = any_gone ? 0 : UINT64_MAX;
    do {
        if (inbox->reader.tail >= next_exit)
            next_exit = agent_clients_retire(inbox);
    } while (slot_take(inbox, end, last || !whole));
    inbox->damaged |= !whole;
}

void ring_drain_run(struct ring_drain *inbox, bool last)
{
    inbox->blocked = false;
    if (!inbox->damaged)
        slots_take(inbox, last);
    /* Each time, since the workload may write over this too, and would then wait for room. */
    if (inbox->damaged)
        inbox->reader.page->closed = 1;
}
