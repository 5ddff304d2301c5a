#include "analysis/windows/clipping.h"

#include "analysis/windows/high_pass.h"

void clipping_init(struct clipping *clipping, const struct run_setup *setup)
{
    size_t width = count_row_width(setup);
    *clipping = (struct clipping){
        .setup = setup,
        .list = {.inner = count_row_create(width), .outer = count_row_create(width)},
        .sum = count_row_create(width),
        .row = count_row_create(width),
        .range = window_rules_range(setup->rules),
    };
}

static void row_fill(struct clipping *clipping, const struct interval *interval)
{
    struct count_sum *row = clipping->row;
    row[ROW_TIME].value = (double)(interval->end_ns - interval->start_ns);
    row[ROW_PROGRESS].value = interval->progress;
    for (size_t i = 0; i < clipping->setup->channel_count; i++) {
        const struct increment *increment = &interval->increments[i];
        row[ROW_CHANNELS + i] =
            (struct count_sum){increment->value, increment->enabled_ns, increment->running_ns};
    }
}

void clipping_add(struct clipping *clipping, const struct interval *interval,
                  struct timeline_builder *timeline_builder)
{
    size_t width = count_row_width(clipping->setup);
    row_fill(clipping, interval);
    clipping->progress_seen |= interval->progress != 0;
    clipping->untimed = !clipping->intervals && interval->end_ns == 0;
    if (!clipping->intervals++)
        clipping->first_ns = interval->start_ns;
    clipping->last_ns = interval->end_ns;
    if (clipping->untimed) {
        count_row_add(clipping->sum, clipping->row, 1, width);
        return;
    }

    int64_t duration_ns = interval->end_ns - interval->start_ns;
    int64_t overlap_ns = time_range_overlap(clipping->range, interval->start_ns, interval->end_ns);
    bool whole = overlap_ns == duration_ns, reaches = whole || overlap_ns > 0;
    bool filtered = high_pass_apply(clipping->row, clipping->setup, (double)duration_ns,
                                    reaches ? window_list_anomalies(&clipping->list, width) : NULL);
    timeline_builder_interval(timeline_builder, interval, clipping->row, reaches && !whole,
                              filtered);
    if (!reaches)
        return;
    count_row_add(clipping->sum, clipping->row,
                  whole ? 1 : (double)overlap_ns / (double)duration_ns, width);
    count_row_add(clipping->list.outer, clipping->row, 1, width);
    if (whole)
        count_row_add(clipping->list.inner, clipping->row, 1, width);
}

void clipping_finish(struct clipping *clipping)
{
    /* Shares of intervals add up to whole nanoseconds but for rounding. */
    clipping->sum[ROW_TIME].value = round(clipping->sum[ROW_TIME].value);
    if (clipping->untimed)
        clipping->sum[ROW_TIME].value = NAN;
    if (clipping->untimed || clipping->sum[ROW_TIME].value > 0)
        window_list_add(&clipping->list, clipping->sum, 0, count_row_width(clipping->setup));
    clipping->list.uncounted_ops = true;
}

void clipping_free(struct clipping *clipping)
{
    window_list_free(&clipping->list);
    free(clipping->sum);
    free(clipping->row);
}
