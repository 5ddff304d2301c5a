#include "readers/counts/simpleperf_totals.h"

#include <string.h>

/* Counts that did not fall once in so many intervals are running totals. */
enum { HELD_MAX = 128 };

static void run_begin(void *context, const struct count_run *run)
{
    struct simpleperf_totals *totals = context;
    totals->channel_count = run->channel_count;
    totals->accumulation = ACCUMULATION_UNKNOWN;
    memset(totals->highest, 0, sizeof totals->highest);
    memset(totals->passed, 0, sizeof totals->passed);
    totals->next->begin(totals->next->context, run);
}

/* Both the value and the share of the time that it was counting cover the run so far. */
static struct increment increment_take(const struct interval *interval, struct increment total,
                                       struct increment *passed)
{
    if (isnan(total.value))
        return total;
    struct increment increment = {.value = fmax(total.value - passed->value, 0)};
    passed->value += increment.value;
    if (total.enabled_ns > 0) {
        double running_ns = (double)interval->end_ns * (total.running_ns / total.enabled_ns);
        increment.enabled_ns = (double)(interval->end_ns - interval->start_ns);
        increment.running_ns = fmin(fmax(running_ns - passed->running_ns, 1), increment.enabled_ns);
        passed->running_ns += increment.running_ns;
    } else {
        passed->running_ns = (double)interval->end_ns;
    }
    return increment;
}

static void interval_pass(struct simpleperf_totals *totals, struct interval interval)
{
    struct increment increments[EVENTS_MAX];
    if (totals->accumulation == ACCUMULATION_TOTALS) {
        for (size_t i = 0; i < totals->channel_count; i++)
            increments[i] = increment_take(&interval, interval.increments[i], &totals->passed[i]);
        interval.increments = increments;
    }
    totals->next->interval(totals->next->context, &interval);
}

static void held_drop(struct simpleperf_totals *totals)
{
    ARRAY_EACH (interval, &totals->held)
        free((void *)interval->increments);
    array_free(&totals->held);
}

static void accumulation_settle(struct simpleperf_totals *totals, enum accumulation accumulation)
{
    totals->accumulation = accumulation;
    if (accumulation == ACCUMULATION_TOTALS)
        result_warn(totals->result,
                    "%s: no count ever falls, so the blocks are read as running totals, which "
                    "simpleperf prints without --interval-only-values",
                    totals->name);
    ARRAY_EACH (interval, &totals->held)
        interval_pass(totals, *interval);
    held_drop(totals);
}

static void interval_take(void *context, const struct interval *interval)
{
    struct simpleperf_totals *totals = context;
    bool fell = false;
    for (size_t i = 0; i < totals->channel_count; i++) {
        fell |= interval->increments[i].value < totals->highest[i];
        totals->highest[i] = fmax(totals->highest[i], interval->increments[i].value);
    }
    if (totals->accumulation == ACCUMULATION_UNKNOWN && (fell || totals->held.count == HELD_MAX))
        accumulation_settle(totals, fell ? ACCUMULATION_NONE : ACCUMULATION_TOTALS);
    totals->contradicted |= fell && totals->accumulation == ACCUMULATION_TOTALS;
    if (totals->accumulation != ACCUMULATION_UNKNOWN) {
        interval_pass(totals, *interval);
        return;
    }
    struct interval *copy = array_push(&totals->held);
    *copy = *interval;
    copy->increments =
        xmemdup(interval->increments, totals->channel_count * sizeof *interval->increments);
}

static int run_end(void *context, struct error *error)
{
    struct simpleperf_totals *totals = context;
    if (totals->contradicted)
        return error_set(error,
                         "%s: the counts rise like running totals for over %d intervals and then "
                         "fall, so it is unclear what they are; keep one run in a file",
                         totals->name, HELD_MAX);
    if (totals->accumulation == ACCUMULATION_UNKNOWN)
        accumulation_settle(totals,
                            totals->held.count > 1 ? ACCUMULATION_TOTALS : ACCUMULATION_NONE);
    return totals->next->end(totals->next->context, error);
}

struct count_sink simpleperf_totals_sink(struct simpleperf_totals *totals)
{
    return (struct count_sink){totals, run_begin, interval_take, run_end};
}

void simpleperf_totals_free(struct simpleperf_totals *totals)
{
    held_drop(totals);
}
