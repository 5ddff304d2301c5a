#include "writers/result/html_spread.h"

#include "base/memory_text.h"
#include "model/window_values.h"

enum { WIDTH = 280, HEIGHT = 30, PADDING = 4, SLOTS = 140, BANDS_MAX = 40 };

/* Smaller differences are drawn small, instead of filling the chart with noise. */
static const double LEAST_SPAN = 0.02;

struct scale {
    double middle, span;
};

static double scale_y(const struct scale *scale, double value)
{
    double share = scale->span > 0 ? (value - scale->middle) / scale->span : 0;
    return HEIGHT / 2.0 - share * (HEIGHT - 2 * PADDING);
}

/* Windows at the same x position become one stroke from their least to their greatest value, so the
 * chart's size does not grow with their number. */
static void strokes_print(FILE *stream, const struct benchmark *benchmark,
                          const struct metric *metric, const struct scale *scale)
{
    double low[SLOTS], high[SLOTS], runs = (double)metric->runs.count;
    for (int slot = 0; slot < SLOTS; slot++)
        low[slot] = high[slot] = NAN;
    for (size_t run = 0; run < metric->runs.count; run++) {
        const double *samples = metric->runs.items[run].samples;
        size_t windows = samples ? benchmark->runs.items[run].window_count : 1;
        for (size_t i = 0; i < windows; i++) {
            double value = samples ? samples[i] : benchmark_per_op(benchmark, metric, run);
            int slot = (int)(((double)run + ((double)i + 0.5) / (double)windows) / runs * SLOTS);
            low[slot] = fmin(low[slot], value);
            high[slot] = fmax(high[slot], value);
        }
    }
    fputs("<path class=\"windows\" d=\"", stream);
    for (int slot = 0; slot < SLOTS; slot++)
        if (isfinite(low[slot]) && isfinite(high[slot]))
            fprintf(stream, "M%d %.1fV%.1f", slot * WIDTH / SLOTS + 1, scale_y(scale, low[slot]),
                    scale_y(scale, high[slot]));
    fputs("\"/>", stream);
}

char *html_spread_chart(const struct benchmark *benchmark, const struct metric *metric)
{
    double range[2];
    if (window_values_range(benchmark, metric, range) < 2 || !isfinite(metric->per_op))
        return NULL;
    double low = fmin(range[0], metric->per_op), high = fmax(range[1], metric->per_op);
    struct scale scale = {(low + high) / 2, fmax(high - low, LEAST_SPAN * fabs(metric->per_op))};

    struct memory_text chart;
    FILE *stream = memory_text_open(&chart);
    fprintf(stream,
            "<svg class=\"spread\" width=\"%d\" height=\"%d\" role=\"img\" "
            "aria-label=\"value of each window\">",
            WIDTH, HEIGHT);
    size_t runs = metric->runs.count;
    for (size_t run = 0; runs <= BANDS_MAX && run < runs; run += 2)
        fprintf(stream, "<rect x=\"%.1f\" width=\"%.1f\" height=\"%d\"/>",
                (double)run * WIDTH / (double)runs, WIDTH / (double)runs, HEIGHT);
    fprintf(stream, "<path class=\"mean\" d=\"M0 %.1fH%d\"/>", scale_y(&scale, metric->per_op),
            WIDTH);
    strokes_print(stream, benchmark, metric, &scale);
    fputs("</svg>", stream);
    return memory_text_close(&chart);
}
