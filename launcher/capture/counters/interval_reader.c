#include "capture/counters/interval_reader.h"

#include "base/clock.h"
#include "base/file.h"
#include "control_page.h"

#include <string.h>
#include <sys/param.h>

/* A reading that took longer was interrupted, and its timestamp says too little. */
enum { READING_ATTEMPTS = 3, READING_SLOW_NS = 500000, READING_SLOW_PER_SLOT_NS = 20000 };

static size_t counts_bytes(const struct interval_reader *meter)
{
    return meter->counters->plan->events.count * sizeof *meter->counts;
}

/* Taken early, since a thread's name goes with it. */
static char *slot_name(const struct read_slot *slot)
{
    if (slot->cpu >= 0)
        return xasprintf("cpu %d", slot->cpu);
    char *comm = file_read("/proc/%d/comm", slot->tid);
    char *name = xasprintf("thread %d%s%s", slot->tid, comm ? " " : "", comm ? comm : "");
    free(comm);
    return name;
}

void interval_reader_start(struct interval_reader *meter)
{
    const struct read_layout *layout = &meter->counters->layout;
    meter->counts = xcalloc(1, counts_bytes(meter));
    meter->previous = xcalloc(1, counts_bytes(meter));
    meter->first = xcalloc(1, counts_bytes(meter));
    meter->increments = xcalloc(meter->counters->plan->events.count, sizeof *meter->increments);
    if (!meter->keeps_rows)
        return;
    meter->previous_words = xcalloc(layout->words, sizeof *meter->previous_words);
    meter->window_words = xcalloc(layout->words, sizeof *meter->window_words);
    ARRAY_EACH (slot, &layout->slots)
        *array_push(&meter->slot_names) = slot_name(slot);
}

bool interval_reader_read(struct interval_reader *meter)
{
    int64_t slow_ns =
        READING_SLOW_NS + READING_SLOW_PER_SLOT_NS * (int64_t)meter->counters->layout.slots.count;
    bool valid = true;
    for (int attempt = 0; attempt < READING_ATTEMPTS && valid; attempt++) {
        memset(meter->counts, 0, counts_bytes(meter));
        int64_t before_ns = clock_ns(CLOCK_MONOTONIC);
        valid = counters_read(meter->counters, meter->counts);
        int64_t took_ns = clock_ns(CLOCK_MONOTONIC) - before_ns;
        meter->time_ns = MAX(before_ns + took_ns / 2 - meter->origin_ns, meter->previous_ns + 1);
        if (took_ns < slow_ns)
            break;
    }
    if (meter->watched_pids) {
        usage_watch_update(&meter->watch, meter->watched_pids, meter->watched_tids,
                           meter->descendants);
        usage_store(&meter->watch.total, meter->counters->plan, meter->counts);
    }
    return valid;
}

static void reading_keep(struct interval_reader *meter)
{
    meter->previous_ns = meter->time_ns;
    memcpy(meter->previous, meter->counts, counts_bytes(meter));
    if (meter->keeps_rows)
        memcpy(meter->previous_words, meter->counters->words,
               meter->counters->layout.words * sizeof *meter->previous_words);
}

void interval_reader_zero(struct interval_reader *meter)
{
    meter->origin_ns += meter->time_ns;
    meter->time_ns = 0;
    memcpy(meter->first, meter->counts, counts_bytes(meter));
    reading_keep(meter);
}

static double difference(uint64_t now, uint64_t before)
{
    return (double)(int64_t)(now - before);
}

static void rows_advance(struct interval_reader *meter)
{
    int64_t overlap_ns =
        MIN(meter->time_ns, meter->window_end_ns) - MAX(meter->previous_ns, meter->window_start_ns);
    double share = (double)overlap_ns / (double)(meter->time_ns - meter->previous_ns);
    for (size_t i = 0; overlap_ns > 0 && i < meter->counters->layout.words; i++)
        meter->window_words[i] +=
            difference(meter->counters->words[i], meter->previous_words[i]) * share;
}

void interval_reader_send(struct interval_reader *meter, bool valid, uint64_t progress,
                          const struct capture_sink *sink)
{
    for (size_t i = 0; i < meter->counters->plan->events.count; i++) {
        const struct count *now = &meter->counts[i], *before = &meter->previous[i];
        bool known = valid && meter->counters->channels[i].info.status <= METRIC_ESTIMATED;
        meter->increments[i] =
            !known ? (struct increment){NAN}
                   : (struct increment){difference(now->value, before->value),
                                        difference(now->enabled_ns, before->enabled_ns),
                                        difference(now->running_ns, before->running_ns)};
    }
    struct interval interval = {
        meter->previous_ns, meter->time_ns, meter->increments,
        progress == UINT64_MAX ? NAN : fmax(0, difference(progress, meter->previous_progress))};
    sink->interval(sink->context, &interval);
    if (meter->keeps_rows && valid)
        rows_advance(meter);
    meter->previous_progress = progress;
    reading_keep(meter);
}

void interval_reader_send_shares(const struct interval_reader *meter,
                                 const struct capture_sink *sink)
{
    for (size_t place = 0; place < meter->slot_names.count; place++) {
        const struct read_slot *slot = &meter->counters->layout.slots.items[place];
        for (size_t i = 0; i < slot->group->members.count; i++) {
            size_t event = slot->group->members.items[i].event;
            if (event != PLAN_NO_EVENT)
                sink->share(sink->context, meter->slot_names.items[place], event,
                            meter->window_words[slot->offset + GROUP_VALUES + i]);
        }
    }
}

void interval_reader_free(struct interval_reader *meter)
{
    usage_watch_free(&meter->watch);
    free(meter->counts);
    free(meter->previous);
    free(meter->first);
    free(meter->increments);
    free(meter->previous_words);
    free(meter->window_words);
    string_list_free(&meter->slot_names);
}
