#include "analysis/windows/count_row.h"

#include <string.h>

#define HIGH_PASS_PERIOD_NS 1e8
#define HIGH_PASS_FLOOR 1e11
/* More than any core does in the period: 6 GHz at 10 events a cycle. */
#define HIGH_PASS_PER_CPU 6e9

const struct channel count_row_own_channels[ROW_CHANNELS] = {
    [ROW_TIME] = {.info = {METRIC_TIME, METRIC_TIME, "ns", "clock"},
                  .disturbed_by = DISTURBED_BY_STALL | DISTURBED_BY_SETUP},
    [ROW_OTHER_THREADS] = {.info = {METRIC_OTHER_THREADS, METRIC_OTHER_THREADS, "ns", "clock"}},
};

struct count_sum *count_row_create(size_t width)
{
    return xcalloc(width, sizeof(struct count_sum));
}

void count_row_clear(struct count_sum *row, size_t width)
{
    memset(row, 0, width * sizeof *row);
}

void count_row_add(struct count_sum *sum, const struct count_sum *row, double share, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        sum[i].value += row[i].value * share;
        sum[i].enabled_ns += row[i].enabled_ns * share;
        sum[i].running_ns += row[i].running_ns * share;
        sum[i].footprint += row[i].footprint * share;
        sum[i].lost_ns += row[i].lost_ns * share;
    }
}

static double high_pass_limit(const struct run_setup *setup, double duration_ns)
{
    double limit = setup->rules->high_pass;
    if (limit < 0)
        limit = fmax(HIGH_PASS_FLOOR, HIGH_PASS_PER_CPU * (double)setup->cpus);
    return limit == 0 ? INFINITY : limit * fmax(1, duration_ns / HIGH_PASS_PERIOD_NS);
}

bool count_row_filter(struct count_sum *row, const struct run_setup *setup, double duration_ns,
                      double *anomalies)
{
    double limit = high_pass_limit(setup, duration_ns);
    bool found = false;
    for (size_t i = ROW_CHANNELS; i < count_row_width(setup); i++) {
        const struct channel *channel = count_row_channel(setup, i);
        struct count_sum *count = &row[i];
        if (fabs(count->enabled_ns - count->running_ns) <= channel->slack_ns)
            count->enabled_ns = count->running_ns;
        bool anomaly = count->value < 0 || (count->value > limit && !channel->at_end_only);
        if (anomaly || isnan(count->value))
            *count = (struct count_sum){.lost_ns = row[ROW_TIME].value};
        if (anomaly && anomalies)
            anomalies[i]++;
        found |= anomaly;
    }
    return found;
}

double count_sum_scaling(const struct count_sum *count, const struct channel *channel)
{
    if (channel->prescaled || count->running_ns >= count->enabled_ns)
        return 1;
    return count->running_ns > 0 ? count->enabled_ns / count->running_ns : NAN;
}
