#include "writers/result/summary_table.h"

#include "base/memory_text.h"
#include "writers/result/metric_grid.h"
#include "writers/result/short_titles.h"
#include "writers/result/wording.h"
#include "writers/text/escape.h"
#include "writers/text/paragraph.h"

#include <string.h>
#include <sys/param.h>

enum { SEPARATE_TABLES_MAX = 12, GAP = 2, PAGE_COLUMNS = 116, CELL_COLUMNS = 16 };

/* A metric or a ratio. */
struct summary_column {
    const char *name;
    bool nonzero;
    size_t count, width;
};

struct overview {
    FILE *stream;
    enum grid_style style;
    const struct result *result;
    struct short_titles titles;
    struct intern names;
    ARRAY(struct summary_column) series;
};

bool summary_table_is_preferred(const struct result *result)
{
    if (result->benchmarks.count <= SEPARATE_TABLES_MAX)
        return false;
    ARRAY_EACH (each, &result->benchmarks)
        if ((*each)->hot || (*each)->threads || (*each)->ops <= 0 || metric_grid_has_details(*each))
            return false;
    struct short_titles titles = short_titles_make(result);
    bool fits = titles.width + GAP + CELL_COLUMNS <= TERMINAL_COLUMNS;
    short_titles_free(&titles);
    return fits;
}

static struct figure cell_figure(const struct benchmark *benchmark, const char *name)
{
    const struct metric *metric = benchmark_find_metric(benchmark, name);
    if (metric) {
        struct figure margin = describe_margin(metric);
        if (!*margin.text || metric->ci[0] == metric->ci[1])
            return describe_value(metric);
        return figure_format("%s %7s", describe_value(metric).text, margin.text);
    }
    ARRAY_EACH (derived, &benchmark->derived)
        if (strcmp(derived->name, name) == 0)
            return describe_ratio(derived);
    return (struct figure){"-"};
}

static void series_note(struct overview *overview, const struct benchmark *benchmark,
                        const char *name, double value)
{
    uint32_t id = intern_add(&overview->names, name, strlen(name));
    struct summary_column *series =
        id < overview->series.count ? &overview->series.items[id] : array_push(&overview->series);
    if (!series->count++)
        *series = (struct summary_column){name, .count = 1, .width = terminal_text_width(name)};
    size_t width = terminal_text_width(cell_figure(benchmark, name).text);
    series->width = MAX(series->width, width);
    series->nonzero |= value != 0;
}

static void series_collect(struct overview *overview)
{
    ARRAY_EACH (each, &overview->result->benchmarks)
        ARRAY_EACH (metric, &(*each)->metrics)
            if (metric_has_value(metric))
                series_note(overview, *each, metric->info.key, metric->per_op);
    ARRAY_EACH (each, &overview->result->benchmarks)
        ARRAY_EACH (derived, &(*each)->derived)
            series_note(overview, *each, derived->name, derived->value);
}

static void title_add(const struct overview *overview, struct grid *grid, size_t index)
{
    const char *title = overview->titles.texts.items[index];
    if (overview->style != GRID_HTML) {
        grid_text(grid, title);
        return;
    }
    struct memory_text link;
    FILE *stream = memory_text_open(&link);
    fprintf(stream, "<a href=\"#benchmark-%zu\">", index + 1);
    escape_html(stream, title);
    fputs("</a>", stream);
    grid_markup(grid, memory_text_close(&link));
    free(link.text);
}

static void panel_print(const struct overview *overview, const struct grid_column *columns,
                        size_t count)
{
    struct grid *grid = grid_open(overview->stream, overview->style, columns, count);
    for (size_t row = 0; row < overview->titles.texts.count; row++) {
        title_add(overview, grid, row);
        const struct benchmark *benchmark = overview->result->benchmarks.items[row];
        for (size_t i = 1; i < count; i++)
            grid_text(grid, cell_figure(benchmark, columns[i].title).text);
    }
    grid_close(grid);
    putc('\n', overview->stream);
}

static bool series_is_all_zero(const struct overview *overview, const struct summary_column *series)
{
    return !series->nonzero && series->count == overview->titles.texts.count &&
           series != overview->series.items;
}

static void panels_print(const struct overview *overview)
{
    size_t page = overview->style == GRID_TERMINAL ? TERMINAL_COLUMNS : PAGE_COLUMNS;
    size_t title_width = MAX(overview->titles.width, strlen("benchmark"));
    size_t width = title_width, count = 1;
    struct grid_column *columns = xcalloc(overview->series.count + 1, sizeof *columns);
    columns[0] = (struct grid_column){"benchmark", .wraps = true};
    ARRAY_EACH (series, &overview->series) {
        if (series_is_all_zero(overview, series))
            continue;
        if (count > 1 && width + GAP + series->width > page) {
            panel_print(overview, columns, count);
            count = 1;
            width = title_width;
        }
        columns[count++] = (struct grid_column){series->name, .numeric = true};
        width += GAP + series->width;
    }
    panel_print(overview, columns, count);
    free(columns);
}

static void heading_print(const struct overview *overview)
{
    const struct short_titles *titles = &overview->titles;
    bool repeated = false;
    ARRAY_EACH (each, &overview->result->benchmarks)
        repeated |= (*each)->runs.count > 1;
    paragraph_print(overview->stream, overview->style, TONE_STRONG,
                    "%zu benchmarks, per operation%s", titles->texts.count,
                    repeated ? ", with 95% intervals over runs" : "");
    if (titles->shared)
        paragraph_print(overview->stream, overview->style, TONE_MUTED, "each is %s",
                        titles->shared);
}

void summary_table_print(FILE *stream, enum grid_style style, const struct result *result)
{
    struct overview overview = {stream, style, result, short_titles_make(result)};
    series_collect(&overview);
    heading_print(&overview);
    panels_print(&overview);

    string_list zeros = {0};
    ARRAY_EACH (series, &overview.series)
        if (series_is_all_zero(&overview, series))
            string_list_add(&zeros, series->name);
    char *names = string_list_join(&zeros, ", ");
    if (zeros.count)
        paragraph_print(stream, style, TONE_PLAIN, "0 in every benchmark: %s", names);
    free(names);
    string_list_free(&zeros);
    short_titles_free(&overview.titles);
    intern_free(&overview.names);
    array_free(&overview.series);
}
