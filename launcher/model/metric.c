#include "model/metric.h"

#include <string.h>

const char *const metric_status_names[] = {"counted",     "estimated", "not_counted",
                                           "unsupported", "denied",    NULL};

void metric_info_copy(struct metric_info *to, const struct metric_info *from)
{
    *to = *from;
    to->key = xstrdup(from->key);
    to->event = xstrdup(from->event);
    to->unit = xstrdup(from->unit);
    to->source = xstrdup(from->source);
    to->reason = xstrdup(from->reason);
}

void metric_info_free(struct metric_info *info)
{
    free(info->key);
    free(info->event);
    free(info->unit);
    free(info->source);
    free(info->reason);
    *info = (struct metric_info){0};
}

size_t metric_runs_measured(const struct metric *metric, size_t enough)
{
    size_t count = 0;
    for (size_t i = 0; i < metric->runs.count && count < enough; i++)
        count += !isnan(metric->runs.items[i].total);
    return count;
}

void metric_row_add(struct metric *metric, const char *name, double total)
{
    ARRAY_EACH (row, &metric->rows) {
        if (strcmp(row->name, name) == 0) {
            row->total += total;
            return;
        }
    }
    *array_push(&metric->rows) = (struct metric_row){xstrdup(name), total};
}

void metric_free(struct metric *metric)
{
    metric_info_free(&metric->info);
    ARRAY_EACH (run, &metric->runs)
        free(run->samples);
    array_free(&metric->runs);
    ARRAY_EACH (row, &metric->rows)
        free(row->name);
    array_free(&metric->rows);
}
