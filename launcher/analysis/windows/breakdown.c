#include "analysis/windows/breakdown.h"

#include "model/limits.h"

#include <string.h>

enum { ROWS_MAX = 4096 };

double *breakdown_of(struct breakdown *breakdown, const char *name, size_t width)
{
    if (breakdown->counts.count >= ROWS_MAX &&
        intern_find(&breakdown->names, name, strlen(name)) == INTERN_NONE)
        name = NAME_OTHER;
    uint32_t id = intern_add(&breakdown->names, name, strlen(name));
    if (id == breakdown->counts.count)
        *array_push(&breakdown->counts) = xcalloc(width, sizeof(double));
    return breakdown->counts.items[id];
}

void breakdown_merge(struct breakdown *into, const struct breakdown *from, size_t width)
{
    for (uint32_t id = 0; id < from->counts.count; id++) {
        double *counts = breakdown_of(into, intern_text(&from->names, id), width);
        for (size_t i = 0; i < width; i++)
            counts[i] += from->counts.items[id][i];
    }
}

void breakdown_to_rows(const struct breakdown *breakdown, size_t place, double total,
                       struct metric *metric)
{
    double sum = 0;
    ARRAY_EACH (counts, &breakdown->counts)
        sum += (*counts)[place];
    /* A quantity that was not counted by CPU or thread, such as the wall clock, has no rows. */
    for (uint32_t id = 0; id < breakdown->counts.count && (sum > 0 || total == 0); id++)
        metric_row_add(metric, intern_text(&breakdown->names, id),
                       sum > 0 ? breakdown->counts.items[id][place] * (total / sum) : 0);
}

void breakdown_free(struct breakdown *breakdown)
{
    intern_free(&breakdown->names);
    ARRAY_EACH (counts, &breakdown->counts)
        free(*counts);
    array_free(&breakdown->counts);
}
