#include "capture/interval_reader.h"

#include "base/clock.h"

#include <string.h>

void interval_reader_init(struct interval_reader *reader, struct run_context *run,
                          const count_sources *sources)
{
    size_t count = run->request->plan->events.count;
    *reader = (struct interval_reader){.run = run,
                                       .sources = sources,
                                       .event_count = count,
                                       .counts = xcalloc(count, sizeof(struct count)),
                                       .previous = xcalloc(count, sizeof(struct count)),
                                       .first = xcalloc(count, sizeof(struct count)),
                                       .increments = xcalloc(count, sizeof(struct increment))};
}

bool interval_reader_read(struct interval_reader *reader)
{
    memset(reader->counts, 0, reader->event_count * sizeof(struct count));
    struct reading reading = {.time_ns = clock_ns(CLOCK_MONOTONIC), .counts = reader->counts};
    bool valid = true;
    ARRAY_EACH (source, reader->sources)
        valid &= (*source)->read(*source, &reading);
    reader->time_ns = MAX(reading.time_ns - reader->run->origin_ns, reader->previous_ns + 1);
    return valid;
}

bool interval_reader_read_origin(struct interval_reader *reader)
{
    bool valid = interval_reader_read(reader);
    reader->run->origin_ns = reader->time_ns;
    reader->time_ns = 0;
    memcpy(reader->first, reader->counts, reader->event_count * sizeof(struct count));
    memcpy(reader->previous, reader->counts, reader->event_count * sizeof(struct count));
    return valid;
}

void interval_reader_send(struct interval_reader *reader, bool valid, uint64_t progress)
{
    const struct run_context *run = reader->run;
    for (size_t i = 0; i < reader->event_count; i++) {
        const struct count *now = &reader->counts[i], *before = &reader->previous[i];
        bool known = valid && run->channels[i].info.status <= METRIC_ESTIMATED;
        reader->increments[i] =
            !known ? (struct increment){NAN}
                   : (struct increment){count_difference(now->value, before->value),
                                        count_difference(now->enabled_ns, before->enabled_ns),
                                        count_difference(now->running_ns, before->running_ns)};
        reader->previous[i] = *now;
    }
    double added = fmax(0, count_difference(progress, reader->previous_progress));
    struct interval interval = {.start_ns = reader->previous_ns,
                                .end_ns = reader->time_ns,
                                .increments = reader->increments,
                                .progress = progress == PROGRESS_UNKNOWN ? NAN : added};
    run->sink.interval(run->sink.analysis, &interval);
    reader->previous_progress = progress;
    reader->previous_ns = reader->time_ns;
}

void interval_reader_free(struct interval_reader *reader)
{
    free(reader->counts);
    free(reader->previous);
    free(reader->first);
    free(reader->increments);
}
