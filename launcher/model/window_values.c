#include "model/window_values.h"

#include <float.h>

double window_values_total(const struct benchmark_run *run, const double *samples)
{
    double total = NAN;
    for (size_t i = 0; samples && i < run->window_count; i++) {
        double count = samples[i] * run->window_ops[i];
        if (isnan(count))
            continue;
        if (fabs(count - round(count)) <= 4 * DBL_EPSILON * fabs(count))
            count = round(count);
        total = isnan(total) ? count : total + count;
    }
    return total;
}

size_t window_values_range(const struct benchmark *benchmark, const struct metric *metric,
                           double range[2])
{
    size_t count = 0;
    range[0] = range[1] = NAN;
    for (size_t run = 0; run < metric->runs.count; run++) {
        const double *samples = metric->runs.items[run].samples;
        size_t windows = samples ? benchmark->runs.items[run].window_count : 1;
        for (size_t i = 0; i < windows; i++) {
            double value = samples ? samples[i] : benchmark_per_op(benchmark, metric, run);
            range[0] = fmin(range[0], value);
            range[1] = fmax(range[1], value);
            count += !isnan(value);
        }
    }
    return count;
}

/* A joined window is measured only if each part with operations was. */
static double pair_join(const double *samples, const double *ops, size_t count)
{
    double total = 0, all_ops = 0;
    for (size_t i = 0; i < count; i++) {
        total += ops[i] > 0 ? samples[i] * ops[i] : 0;
        all_ops += ops[i];
    }
    return all_ops > 0 ? total / all_ops : NAN;
}

void window_values_halve(struct benchmark *benchmark, size_t run)
{
    struct benchmark_run *windows = &benchmark->runs.items[run];
    double *ops = windows->window_ops;
    for (size_t i = 0; i < windows->window_count; i += 2) {
        size_t count = i + 1 < windows->window_count ? 2 : 1;
        ARRAY_EACH (metric, &benchmark->metrics) {
            double *samples = metric->runs.items[run].samples;
            if (samples)
                samples[i / 2] = pair_join(samples + i, ops + i, count);
        }
        ops[i / 2] = ops[i] + (count == 2 ? ops[i + 1] : 0);
    }
    windows->window_count = (windows->window_count + 1) / 2;
}
