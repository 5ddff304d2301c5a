#include "capture/agent_link/mark_decoder.h"

#include "model/limits.h"

#include <string.h>
#include <sys/param.h>

#define SAME(a, b) ((int)(a) == (int)(b))
_Static_assert(SAME(RECORD_DISCARD, MARK_DISCARD) && SAME(RECORD_THREAD_EXIT, MARK_THREAD_EXIT) &&
                   SAME(RECORD_UNREAD, MARK_UNREAD) && SAME(RECORD_THREAD, MARK_THREAD) &&
                   SAME(RECORD_USAGES, CALL_GETRUSAGE) && SAME(CONTROL_DEPTH_MAX, DEPTH_MAX) &&
                   SAME(CONTROL_NAME_MAX_BYTES, NAME_MAX_BYTES),
               "records and marks number their kinds, flags and calls alike");

/* Thirty years: what a result can hold, and far enough from overflow. */
#define TIME_MAX_NS INT64_C(1000000000000000000)

#define MARK_FLAGS (RECORD_WARMUP | RECORD_PAUSED | RECORD_TREE | RECORD_REHEARSAL | RECORD_UNREAD)

size_t mark_decoder_reading_words(const struct mark_decoder *decoder,
                                  const struct read_layout *layout)
{
    return layout ? layout->words + (decoder->usage ? USAGE_WORDS : 0) : 0;
}

static struct usage usage_of(const uint64_t *words)
{
    return (struct usage){{[USAGE_CPU_NS] = words[USAGE_WORD_CPU_NS],
                           [USAGE_MINOR_FAULTS] = words[USAGE_WORD_MINOR],
                           [USAGE_MAJOR_FAULTS] = words[USAGE_WORD_MAJOR],
                           [USAGE_SWITCHES] = words[USAGE_WORD_SWITCHES]}};
}

/* Each process has its own getrusage counts, while windows of the tree need one running total. */
static struct usage tree_usage_advance(struct mark_decoder *decoder, struct agent_client *writer,
                                       const struct usage *reading)
{
    struct usage total = decoder->tree_usage;
    for (int i = 0; i < USAGE_FIELDS; i++) {
        uint64_t highest = MAX(writer->usage.fields[i], reading->fields[i]);
        if (writer->depth)
            decoder->tree_usage.fields[i] += highest - writer->usage.fields[i];
        total.fields[i] = decoder->tree_usage.fields[i];
        writer->usage.fields[i] = highest;
    }
    return total;
}

static void depth_follow(struct mark_decoder *decoder, struct agent_client *writer,
                         const struct mark *mark)
{
    enum mark_kind kind = mark->kind;
    decoder->open_writers -= writer->depth > 0;
    writer->depth += kind == MARK_BEGIN;
    uint64_t closed =
        kind == MARK_THREAD_EXIT ? mark->ops : kind == MARK_END || kind == MARK_DISCARD;
    writer->depth -= MIN(writer->depth, closed);
    decoder->open_writers += writer->depth > 0;
}

static void readings_decode(struct mark_decoder *decoder, const uint64_t *tree,
                            struct agent_client *writer, struct mark *mark)
{
    const uint64_t *own = tree + mark_decoder_reading_words(decoder, decoder->tree);
    bool is_own = mark->flags & MARK_THREAD;
    memset(decoder->counts, 0, decoder->plan->events.count * sizeof *decoder->counts);
    mark->counts = decoder->counts;
    mark->tree_cpu_ns = read_layout_fold(decoder->tree, tree, is_own ? NULL : decoder->counts);
    mark->own_cpu_ns = is_own ? read_layout_fold(decoder->own, own, decoder->counts) : 0;
    if (!decoder->usage)
        return;
    struct usage usage = usage_of(tree + decoder->tree->words);
    mark->tree_cpu_ns += usage.fields[USAGE_CPU_NS];
    if (is_own) {
        usage = usage_of(own + decoder->own->words);
        mark->own_cpu_ns += usage.fields[USAGE_CPU_NS];
    } else {
        usage = tree_usage_advance(decoder, writer, &usage);
        if (decoder->open_writers > (writer->depth > 0))
            mark->disturbances |= DISTURBED_BY_PROCESSES;
    }
    usage_store(&usage, decoder->plan, decoder->counts);
}

struct mark mark_decoder_decode(struct mark_decoder *decoder, const struct ring_record *record,
                                struct agent_client *writer)
{
    const struct control_record *head = &record->head;
    unsigned flags = MARK_FLAGS | (decoder->own ? RECORD_THREAD : 0);
    struct mark mark = {
        .kind = (enum mark_kind)head->kind,
        .flags = head->kind < RECORD_RESTART ? head->flags & flags : 0,
        .disturbances = (head->flags & RECORD_STALLED ? DISTURBED_BY_STALL : 0) |
                        (head->flags & RECORD_REATTACHED ? DISTURBED_BY_SETUP : 0),
        .writer = writer->number,
        .tid = MAX(1, head->tid),
        .time_ns = MIN(MAX(head->time_ns, decoder->origin_ns), TIME_MAX_NS) - decoder->origin_ns,
        .ops = head->ops,
        .progress = progress_decode(head->progress),
        .text = record->text,
        .text_size = head->text_size,
    };
    for (int call = 0; call < CALL_KINDS; call++) {
        mark.calls_before[call] = head->calls[0][call];
        mark.calls_after[call] = head->calls[1][call];
    }
    if (head->kind < RECORD_RESTART && !(head->flags & RECORD_UNREAD))
        readings_decode(decoder, record->readings, writer, &mark);
    depth_follow(decoder, writer, &mark);
    return mark;
}

void mark_decoder_writer_exit(struct mark_decoder *decoder, const struct agent_client *writer)
{
    decoder->open_writers -= writer->depth > 0;
}
