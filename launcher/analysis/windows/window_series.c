#include "analysis/windows/window_series.h"

#include "model/limits.h"

static void slots_merge_pairs(struct window_series *series, size_t width)
{
    struct series_slot *slots = series->slots.items;
    for (size_t i = 0; i < series->slots.count; i += 2) {
        if (i + 1 < series->slots.count) {
            count_row_add(slots[i].row, slots[i + 1].row, 1, width);
            slots[i].ops += slots[i + 1].ops;
            free(slots[i + 1].row);
        }
        slots[i / 2] = slots[i];
    }
    series->slots.count = (series->slots.count + 1) / 2;
    series->merges++;
}

void series_add(struct window_series *series, const struct count_sum *row, double ops, size_t width)
{
    if (series->windows >> series->merges == WINDOWS_KEPT_MAX)
        slots_merge_pairs(series, width);
    if (series->windows >> series->merges == series->slots.count)
        array_push(&series->slots)->row = count_row_create(width);
    struct series_slot *slot = array_last(&series->slots);
    count_row_add(slot->row, row, 1, width);
    slot->ops += ops;
    series->windows++;
}

double *series_anomalies(struct window_series *series, size_t width)
{
    if (!series->anomalies)
        series->anomalies = xcalloc(width, sizeof *series->anomalies);
    return series->anomalies;
}

void series_collapse(struct window_series *series, size_t width)
{
    while (series->slots.count > 1)
        slots_merge_pairs(series, width);
}

void series_free(struct window_series *series)
{
    ARRAY_EACH (slot, &series->slots)
        free(slot->row);
    array_free(&series->slots);
    free(series->anomalies);
    free(series->inner);
    free(series->outer);
    breakdown_free(&series->breakdown);
    *series = (struct window_series){0};
}
