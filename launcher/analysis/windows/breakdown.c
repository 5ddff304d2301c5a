#include "analysis/windows/breakdown.h"

#include <string.h>

enum { SHARES_MAX = 4096 };

double *breakdown_of(struct breakdown *shares, const char *name, size_t width)
{
    if (shares->counts.count >= SHARES_MAX &&
        intern_find(&shares->names, name, strlen(name)) == INTERN_NONE)
        name = "[other]";
    uint32_t id = intern_add(&shares->names, name, strlen(name));
    if (id == shares->counts.count)
        *array_push(&shares->counts) = xcalloc(width, sizeof(double));
    return shares->counts.items[id];
}

void breakdown_merge(struct breakdown *into, const struct breakdown *from, size_t width)
{
    for (uint32_t id = 0; id < from->counts.count; id++) {
        double *counts = breakdown_of(into, intern_text(&from->names, id), width);
        for (size_t i = 0; i < width; i++)
            counts[i] += from->counts.items[id][i];
    }
}

void breakdown_publish(const struct breakdown *shares, size_t place, double total,
                       struct metric *metric)
{
    double sum = 0;
    ARRAY_EACH (counts, &shares->counts)
        sum += (*counts)[place];
    /* A quantity that was not counted by CPU or thread, such as the wall clock, has no rows. */
    for (uint32_t id = 0; id < shares->counts.count && (sum > 0 || total == 0); id++)
        metric_row_add(metric, intern_text(&shares->names, id),
                       sum > 0 ? shares->counts.items[id][place] * (total / sum) : 0);
}

void breakdown_free(struct breakdown *shares)
{
    intern_free(&shares->names);
    ARRAY_EACH (counts, &shares->counts)
        free(*counts);
    array_free(&shares->counts);
}
