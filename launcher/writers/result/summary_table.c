#include "writers/result/summary_table.h"

#include "writers/result/metric_grid.h"
#include "writers/result/short_titles.h"
#include "writers/result/wording.h"
#include "writers/text/paragraph.h"

#include <string.h>

enum { SEPARATE_TABLES_MAX = 12, GAP = 2, PAGE_COLUMNS = 116, CELL_COLUMNS = 16 };

/* A metric or a ratio. */
struct summary_column {
    const char *name;
    size_t zeros; /* the benchmarks in which it is 0 */
};

struct summary_columns {
    struct intern names;
    ARRAY(struct summary_column) list;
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
        struct figure margin = wording_margin(metric);
        if (!*margin.text || metric->ci[0] == metric->ci[1])
            return wording_value(metric);
        return figure_format("%s %7s", wording_value(metric).text, margin.text);
    }
    ARRAY_EACH (derived, &benchmark->derived)
        if (strcmp(derived->name, name) == 0)
            return wording_ratio(derived);
    return (struct figure){"-"};
}

static void column_count_value(struct summary_columns *columns, const char *name, double value)
{
    uint32_t id = intern_add(&columns->names, name, strlen(name));
    if (id == columns->list.count)
        array_push(&columns->list)->name = name;
    columns->list.items[id].zeros += value == 0;
}

static struct summary_columns columns_collect(const struct result *result)
{
    struct summary_columns columns = {0};
    ARRAY_EACH (each, &result->benchmarks)
        ARRAY_EACH (metric, &(*each)->metrics)
            if (metric_has_value(metric))
                column_count_value(&columns, metric->info.key, metric->per_op);
    ARRAY_EACH (each, &result->benchmarks)
        ARRAY_EACH (derived, &(*each)->derived)
            column_count_value(&columns, derived->name, derived->value);
    return columns;
}

/* Columns after the first that are 0 in every benchmark are left out, and named in zeros. */
static void table_print(FILE *stream, enum grid_style style, const struct result *result,
                        const string_list *titles, string_list *zeros)
{
    struct summary_columns all = columns_collect(result);
    ARRAY(struct grid_column) columns = {0};
    *array_push(&columns) = (struct grid_column){"benchmark", .wraps = true};
    ARRAY_EACH (column, &all.list) {
        if (column != all.list.items && column->zeros == titles->count)
            string_list_add(zeros, column->name);
        else
            *array_push(&columns) = (struct grid_column){column->name, .numeric = true};
    }
    struct grid *grid = grid_open(stream, style, columns.items, columns.count);
    for (size_t row = 0; row < titles->count; row++) {
        grid_text(grid, titles->items[row]);
        grid_link(grid, figure_format("#benchmark-%zu", row + 1).text);
        for (size_t i = 1; i < columns.count; i++)
            grid_text(grid,
                      cell_figure(result->benchmarks.items[row], columns.items[i].title).text);
    }
    grid_close_split(grid, style == GRID_TERMINAL ? TERMINAL_COLUMNS : PAGE_COLUMNS);
    putc('\n', stream);
    array_free(&columns);
    intern_free(&all.names);
    array_free(&all.list);
}

void summary_table_print(FILE *stream, enum grid_style style, const struct result *result)
{
    struct short_titles titles = short_titles_make(result);
    bool repeated = false;
    ARRAY_EACH (each, &result->benchmarks)
        repeated |= (*each)->runs.count > 1;
    paragraph_print(stream, style, TONE_STRONG, "%zu benchmarks, per operation%s",
                    titles.texts.count, repeated ? ", with 95% intervals over runs" : "");
    if (titles.shared)
        paragraph_print(stream, style, TONE_MUTED, "each is %s", titles.shared);

    string_list zeros = {0};
    table_print(stream, style, result, &titles.texts, &zeros);
    if (zeros.count) {
        char *names = string_list_take_joined(&zeros, ", ");
        paragraph_print(stream, style, TONE_PLAIN, "0 in every benchmark: %s", names);
        free(names);
    }
    short_titles_free(&titles);
}
