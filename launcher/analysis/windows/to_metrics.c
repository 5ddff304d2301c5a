#include "analysis/windows/to_metrics.h"

#include "base/text.h"

/* How one quantity's tallies in one run become values. */
struct conversion {
    const struct channel *channel;
    size_t place;
    struct count_sum whole;
    double lost_rate; /* per ns, in the unit; NAN where there is no good part to tell it */
    bool net;         /* the footprint is taken off */
};

static double tally_value(const struct conversion *conversion, const struct count_sum *count,
                          double scaling)
{
    double value = count->value * scaling - (conversion->net ? count->footprint : 0);
    value = (value < 0 ? 0 : value) * channel_scale(conversion->channel);
    return count->lost_ns > 0 ? value + count->lost_ns * conversion->lost_rate : value;
}

static double own_value(const struct conversion *conversion, const struct count_sum *count)
{
    return tally_value(conversion, count, count_sum_scaling(count, conversion->channel));
}

static struct count_sum series_sum(const struct window_series *series, size_t place)
{
    struct count_sum sum = {0};
    ARRAY_EACH (slot, &series->slots)
        count_row_add(&sum, &slot->row[place], 1, 1);
    return sum;
}

static struct conversion conversion_make(const struct publication *publication, size_t place)
{
    const struct channel *channel = count_row_channel(publication->setup, place);
    struct conversion conversion = {.channel = channel,
                                    .place = place,
                                    .whole = series_sum(publication->series, place),
                                    .net = publication->footprint && place >= ROW_CHANNELS &&
                                           footprint_is_exact(channel)};
    double good_ns = series_sum(publication->series, ROW_TIME).value - conversion.whole.lost_ns;
    /* Less than a nanosecond is left only by rounding. */
    conversion.lost_rate =
        good_ns >= 0.5 ? own_value(&conversion, &conversion.whole) / good_ns : NAN;
    return conversion;
}

static size_t per_place(const struct run_setup *setup)
{
    for (size_t i = 0; setup->rules->per && i < setup->channel_count; i++)
        if (text_equal(setup->channels[i].info.key, setup->rules->per))
            return ROW_CHANNELS + i;
    return 0;
}

static enum ops_source ops_resolve(const struct publication *publication)
{
    const struct run_setup *setup = publication->setup;
    struct window_series *series = publication->series;
    ARRAY_EACH (slot, &series->slots)
        if (slot->ops > 0)
            return OPS_MARKS;
    size_t per = setup->rules->ops ? 0 : per_place(setup);
    if (per || (!setup->rules->ops && publication->progress_seen)) {
        struct conversion conversion = conversion_make(publication, per ? per : ROW_PROGRESS);
        ARRAY_EACH (slot, &series->slots)
            slot->ops = fmax(0, own_value(&conversion, &slot->row[conversion.place]));
        return per ? OPS_EVENT : OPS_COUNT;
    }
    if (!setup->rules->ops && !series->uncounted_ops)
        return OPS_MARKS;
    /* The number is for the run, and says nothing about its windows. */
    series_collapse(series, count_row_width(setup));
    ARRAY_EACH (slot, &series->slots)
        slot->ops = setup->rules->ops ? setup->rules->ops : 1;
    return setup->rules->ops ? OPS_OPTION : OPS_DEFAULT;
}

static const char *disturbance_reason(unsigned disturbances)
{
    if (disturbances & DISTURBED_BY_STALL)
        return "it includes a mark's wait for the launcher to catch up";
    if (disturbances & DISTURBED_BY_SETUP)
        return "it includes the agent's attaching again after its descriptors were closed";
    return "getrusage counts one process, and several marked at once";
}

/* The quantity's status in this run, and the reason for it. */
static enum metric_status verdict(const struct publication *publication,
                                  const struct benchmark *benchmark,
                                  const struct conversion *conversion, const char **reason)
{
    const struct channel *channel = conversion->channel;
    const struct count_sum *whole = &conversion->whole;
    unsigned disturbances = publication->series->disturbances & channel->disturbed_by;
    bool anomalies =
        publication->series->anomalies && publication->series->anomalies[conversion->place] > 0;
    *reason = channel->info.reason;
    if (channel->info.status > METRIC_ESTIMATED)
        return channel->info.status;
    if (!publication->series->slots.count)
        return *reason = publication->why_empty, METRIC_NOT_COUNTED;
    if (channel->marks_only && benchmark->scope != SCOPE_THREAD)
        return *reason = "in thread scope only marking threads count it; use the scope tree",
               METRIC_NOT_COUNTED;
    if (isnan(whole->value) || (whole->lost_ns > 0 && isnan(conversion->lost_rate)))
        return *reason = anomalies ? "every increment was an anomaly; raise --high-pass"
                                   : "the source has no value for it in the window",
               METRIC_NOT_COUNTED;
    if (isnan(count_sum_scaling(whole, channel)))
        return *reason = "it never got a counter; count fewer events or use --no-multiplex",
               METRIC_NOT_COUNTED;
    if (whole->lost_ns > 0)
        return *reason = anomalies ? "anomalies were replaced by the mean rate"
                                   : "gaps in the source were filled at the mean rate",
               METRIC_ESTIMATED;
    if (whole->running_ns < whole->enabled_ns)
        return *reason = "it shared a counter and was scaled", METRIC_ESTIMATED;
    if (conversion->net && !channel->counts_calls &&
        publication->footprint->costs[conversion->place].missed)
        return *reason = "it includes the marks, as it had no counter while their footprint was "
                         "measured; use --no-multiplex",
               METRIC_ESTIMATED;
    if (disturbances)
        return *reason = disturbance_reason(disturbances), METRIC_ESTIMATED;
    return channel->info.status;
}

static size_t runs_measured(const struct metric *metric)
{
    size_t count = 0;
    ARRAY_EACH (run, &metric->runs)
        count += !isnan(run->total);
    return count;
}

static void verbose_add(double *sum, double value)
{
    /* Clipping leaves fractions of a count. */
    *sum = (isnan(*sum) ? 0 : *sum) + round(value);
}

static void values_publish(const struct publication *publication,
                           const struct conversion *conversion, struct metric *metric, bool clipped)
{
    const struct window_series *series = publication->series;
    const struct count_sum *whole = &conversion->whole;
    size_t place = conversion->place;
    double earlier = (double)runs_measured(metric);
    double share =
        whole->running_ns < whole->enabled_ns ? whole->running_ns / whole->enabled_ns : 1;
    metric->running = (metric->running * earlier + share) / (earlier + 1);

    struct metric_run *run = array_last(&metric->runs);
    run->total = own_value(conversion, whole);
    run->samples = xcalloc(series->slots.count, sizeof *run->samples);
    for (size_t i = 0; i < series->slots.count; i++) {
        const struct series_slot *slot = &series->slots.items[i];
        run->samples[i] =
            slot->ops > 0 ? own_value(conversion, &slot->row[place]) / slot->ops : NAN;
    }
    if (clipped && !isnan(series_sum(series, ROW_TIME).value)) {
        double scaling = count_sum_scaling(whole, conversion->channel);
        run->low = fmin(run->total, tally_value(conversion, &series->inner[place], scaling));
        run->high = fmax(run->total, tally_value(conversion, &series->outer[place], scaling));
    }
    breakdown_publish(&series->shares, place, run->total, metric);
    if (publication->footprint)
        metric->footprint = fmin(metric->footprint, publication->footprint->costs[place].per_mark *
                                                        channel_scale(conversion->channel));
    metric->footprint_total += whole->footprint * channel_scale(conversion->channel);
    if (publication->setup->rules->verbose && place >= ROW_CHANNELS) {
        verbose_add(&metric->raw, whole->value);
        verbose_add(&metric->enabled_ns, whole->enabled_ns);
        verbose_add(&metric->running_ns, whole->running_ns);
    }
}

static void metric_publish(const struct publication *publication, struct benchmark *benchmark,
                           size_t place)
{
    struct conversion conversion = conversion_make(publication, place);
    const char *reason;
    enum metric_status status = verdict(publication, benchmark, &conversion, &reason);
    struct metric *metric = benchmark_find_metric(benchmark, conversion.channel->info.key);
    bool first = !metric;
    if (first)
        metric = benchmark_add_metric(benchmark, &conversion.channel->info);

    /* A metric has a value if any run gave it one, and is then as good as the worst of those. */
    bool valued = status <= METRIC_ESTIMATED;
    if (first || (valued && (!metric_has_value(metric) || status > metric->info.status))) {
        metric->info.status = status;
        xreplace(&metric->info.reason, reason);
    }
    if (publication->series->anomalies)
        metric->filtered += publication->series->anomalies[place];
    if (valued)
        values_publish(publication, &conversion, metric, benchmark->edges == EDGES_CLIPPED);
}

void publish_series(const struct publication *publication, struct benchmark *benchmark)
{
    const struct window_series *series = publication->series;
    enum ops_source source = ops_resolve(publication);
    if (series->slots.count || !benchmark->runs.count)
        benchmark->ops_source = source;
    struct benchmark_run *run =
        benchmark_add_run(benchmark, publication->run_index, series->slots.count);
    for (size_t i = 0; i < series->slots.count; i++)
        run->window_ops[i] = series->slots.items[i].ops;

    metric_publish(publication, benchmark, ROW_TIME);
    for (size_t place = ROW_CHANNELS; place < count_row_width(publication->setup); place++)
        metric_publish(publication, benchmark, place);
    if (benchmark->scope == SCOPE_THREAD && benchmark->edges == EDGES_MARKED)
        metric_publish(publication, benchmark, ROW_OTHER_THREADS);
}

double publish_footprint_share(const struct publication *publication, size_t place)
{
    struct count_sum whole = series_sum(publication->series, place);
    return whole.footprint > 0 ? fmin(1, whole.footprint / whole.value) : 0;
}
