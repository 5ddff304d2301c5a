#include "writers/text/grid.h"

#include "base/text.h"
#include "writers/text/escape.h"
#include "writers/text/number_format.h"

#include <libsmartcols/libsmartcols.h>
#include <locale.h>
#include <string.h>
#include <sys/param.h>

#define GAP "  "

enum { WRAPPED_COLUMNS_MIN = 16 };

struct cell {
    char *text;
    enum tone tone;
    bool verbatim;
};

struct grid {
    FILE *stream;
    enum grid_style style;
    const struct grid_column *columns;
    size_t column_count, added;
    int indent;
    bool *shown;
    ARRAY(struct cell) cells; /* the titles, then row after row; CSV is written at once instead */
};

static void csv_cell_print(struct grid *grid, size_t column, const char *text, bool verbatim)
{
    if (verbatim)
        fputs(text, grid->stream);
    else
        escape_csv(grid->stream, text);
    putc(column + 1 < grid->column_count ? ',' : '\n', grid->stream);
}

static void cell_add(struct grid *grid, const char *text, bool verbatim)
{
    bool title = grid->added < grid->column_count;
    size_t column = grid->added++ % grid->column_count;
    grid->shown[column] |= title ? !grid->columns[column].optional : *text != '\0';
    if (grid->style == GRID_CSV)
        csv_cell_print(grid, column, text, verbatim);
    else
        *array_push(&grid->cells) = (struct cell){xstrdup(text), TONE_PLAIN, verbatim};
}

struct grid *grid_open(FILE *stream, enum grid_style style, const struct grid_column *columns,
                       size_t column_count)
{
    struct grid *grid = xcalloc(1, sizeof *grid);
    *grid = (struct grid){stream, style, columns, column_count};
    grid->shown = xcalloc(column_count, sizeof *grid->shown);
    for (size_t i = 0; i < column_count; i++)
        grid_text(grid, columns[i].title);
    return grid;
}

void grid_indent(struct grid *grid, int spaces)
{
    grid->indent = spaces;
}

void grid_text(struct grid *grid, const char *text)
{
    cell_add(grid, text ? text : "", false);
}

void grid_format(struct grid *grid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    grid_text(grid, text);
    free(text);
}

void grid_number(struct grid *grid, double value)
{
    cell_add(grid, figure_exact(value).text, true);
}

void grid_markup(struct grid *grid, const char *html)
{
    cell_add(grid, html && grid->style == GRID_HTML ? html : "", true);
}

void grid_tone(struct grid *grid, enum tone tone)
{
    if (grid->cells.count)
        array_last(&grid->cells)->tone = tone;
}

static void markdown_row_print(const struct grid *grid, const struct cell *row)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        if (!grid->shown[i])
            continue;
        bool bold = *row[i].text && (row[i].tone == TONE_STRONG || row[i].tone == TONE_BAD);
        fputs(bold ? "| **" : "| ", grid->stream);
        escape_markdown(grid->stream, row[i].text);
        fputs(bold ? "** " : " ", grid->stream);
    }
    fputs("|\n", grid->stream);
}

static void markdown_print(const struct grid *grid, size_t rows)
{
    markdown_row_print(grid, grid->cells.items);
    for (size_t i = 0; i < grid->column_count; i++)
        if (grid->shown[i])
            fputs(grid->columns[i].numeric ? "| ---: " : "| --- ", grid->stream);
    fputs("|\n", grid->stream);
    for (size_t row = 1; row < rows; row++)
        markdown_row_print(grid, &grid->cells.items[row * grid->column_count]);
}

static void html_row_print(const struct grid *grid, const struct cell *row, const char *tag)
{
    static const char *const classes[] = {"", " strong", " muted", " good", " bad", " warning"};
    fputs("<tr>", grid->stream);
    for (size_t i = 0; i < grid->column_count; i++) {
        if (!grid->shown[i])
            continue;
        fprintf(grid->stream, "<%s class=\"%s%s\">", tag,
                grid->columns[i].numeric ? "number" : "text", classes[row[i].tone]);
        if (row[i].verbatim)
            fputs(row[i].text, grid->stream);
        else
            escape_html(grid->stream, row[i].text);
        fprintf(grid->stream, "</%s>", tag);
    }
    fputs("</tr>\n", grid->stream);
}

static void html_print(const struct grid *grid, size_t rows)
{
    fputs("<div class=\"scroll\"><table>\n<thead>", grid->stream);
    html_row_print(grid, grid->cells.items, "th");
    fputs("</thead>\n<tbody>\n", grid->stream);
    for (size_t row = 1; row < rows; row++)
        html_row_print(grid, &grid->cells.items[row * grid->column_count], "td");
    fputs("</tbody></table></div>\n", grid->stream);
}

static void smartcols_row_add(const struct grid *grid, const struct cell *row,
                              struct libscols_table *table)
{
    struct libscols_line *line = scols_table_new_line(table, NULL);
    for (size_t i = 0, place = 0; i < grid->column_count; i++) {
        if (!grid->shown[i])
            continue;
        if (!line || scols_line_refer_data(line, place, text_to_printable(row[i].text)) < 0)
            alloc_failed();
        enum tone tone = row == grid->cells.items ? TONE_MUTED : row[i].tone;
        if (tone != TONE_PLAIN && *row[i].text)
            scols_cell_set_color(scols_line_get_cell(line, place), terminal_tone(tone));
        place++;
    }
}

static size_t column_width(const struct grid *grid, size_t rows, size_t column)
{
    size_t widest = 0;
    for (size_t row = 0; row < rows; row++) {
        size_t width =
            terminal_text_width(grid->cells.items[row * grid->column_count + column].text);
        widest = MAX(widest, width);
    }
    return widest;
}

/* The width to which the table is narrowed, or 0. libsmartcols would squeeze a wrapping column down
 * to one letter, which is harder to read than a line that runs over. */
static size_t narrowed_width(const struct grid *grid, size_t rows)
{
    size_t terminal = terminal_width(grid->stream), least = (size_t)grid->indent;
    for (size_t i = 0; terminal && i < grid->column_count; i++) {
        size_t widest = column_width(grid, rows, i);
        if (grid->shown[i])
            least += (i ? strlen(GAP) : 0) +
                     (grid->columns[i].wraps ? MIN(widest, WRAPPED_COLUMNS_MIN) : widest);
    }
    return least < terminal ? terminal - (size_t)grid->indent : 0;
}

static struct libscols_table *smartcols_build(const struct grid *grid, size_t rows)
{
    struct libscols_table *table = scols_new_table();
    if (!table)
        alloc_failed();
    size_t width = narrowed_width(grid, rows);
    bool narrowed = false;
    for (size_t i = 0; i < grid->column_count; i++) {
        if (!grid->shown[i])
            continue;
        bool wraps = grid->columns[i].wraps && width;
        int flags = (grid->columns[i].numeric ? SCOLS_FL_RIGHT : 0) | (wraps ? SCOLS_FL_WRAP : 0);
        if (!scols_table_new_column(table, "", 0, flags))
            alloc_failed();
        narrowed |= wraps;
    }
    scols_table_set_termforce(table, narrowed ? SCOLS_TERMFORCE_ALWAYS : SCOLS_TERMFORCE_NEVER);
    if (narrowed)
        scols_table_set_termwidth(table, width);
    scols_table_enable_colors(table, terminal_has_color(grid->stream));
    scols_table_enable_noheadings(table, true);
    scols_table_enable_noencoding(table, true);
    scols_table_set_column_separator(table, GAP);
    for (size_t row = 0; row < rows; row++)
        smartcols_row_add(grid, &grid->cells.items[row * grid->column_count], table);
    return table;
}

static void plain_row_print(const struct grid *grid, const struct cell *row, const size_t *widths)
{
    int spaces = grid->indent;
    for (size_t i = 0; i < grid->column_count; i++) {
        if (!grid->shown[i])
            continue;
        int padding = (int)(widths[i] - terminal_text_width(row[i].text));
        spaces += grid->columns[i].numeric ? padding : 0;
        if (*row[i].text) {
            fprintf(grid->stream, "%*s", spaces, "");
            escape_terminal(grid->stream, row[i].text);
            spaces = 0;
        }
        spaces += (grid->columns[i].numeric ? 0 : padding) + (int)strlen(GAP);
    }
    putc('\n', grid->stream);
}

/* For a system without a UTF-8 locale, where libsmartcols never returns from measuring a "µ". */
static void plain_print(const struct grid *grid, size_t rows)
{
    size_t *widths = xcalloc(grid->column_count, sizeof *widths);
    for (size_t i = 0; i < grid->column_count; i++)
        widths[i] = column_width(grid, rows, i);
    for (size_t row = 0; row < rows; row++)
        plain_row_print(grid, &grid->cells.items[row * grid->column_count], widths);
    free(widths);
}

static void terminal_print(const struct grid *grid, size_t rows)
{
    /* Cells are UTF-8 whatever the user's locale, and libsmartcols measures them by the locale. */
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (!utf8) {
        plain_print(grid, rows);
        return;
    }
    locale_t before = uselocale(utf8);
    struct libscols_table *table = smartcols_build(grid, rows);
    char *text = NULL;
    if (scols_print_table_to_string(table, &text) < 0)
        alloc_failed();
    scols_unref_table(table);
    uselocale(before);

    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        text_trim(line);
        fprintf(grid->stream, "%*s%s\n", grid->indent, "", line);
    }
    free(text);
}

void grid_close(struct grid *grid)
{
    while (grid->added % grid->column_count)
        grid_text(grid, NULL);
    size_t rows = grid->added / grid->column_count;
    if (grid->style == GRID_TERMINAL)
        terminal_print(grid, rows);
    else if (grid->style == GRID_MARKDOWN)
        markdown_print(grid, rows);
    else if (grid->style == GRID_HTML)
        html_print(grid, rows);
    ARRAY_EACH (cell, &grid->cells)
        free(cell->text);
    array_free(&grid->cells);
    free(grid->shown);
    free(grid);
}
