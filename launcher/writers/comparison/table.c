/* A block for each benchmark, the most changed first. Notes go between the rows and a name may take
 * a line of its own, which is why this is no grid. */
#include "base/text.h"
#include "writers/comparison/formats.h"
#include "writers/comparison/view.h"
#include "writers/text/escape.h"

#include <string.h>

enum { CELL_VERDICT, CELL_CHANGE, CELL_INTERVAL, CELL_BASE, CELL_NEW, CELL_COUNT };
enum { INDENT = 2, NAME_COLUMNS_MIN = 8 };

struct line {
    struct figure cells[CELL_COUNT];
};

struct table {
    FILE *stream;
    bool color;
    int name_width, widths[CELL_COUNT], gap;
};

/* The rows of one benchmark. The first is its most notable, and places the block. */
struct block {
    const struct comparison_row *lead, **rows;
    size_t count;
};

static const struct line titles = {{{"verdict"}, {"change"}, {"interval"}, {"base"}, {"new"}}};

static int text_columns(const char *text)
{
    char *shown = text_to_printable(text);
    int columns = (int)terminal_text_width(shown);
    free(shown);
    return columns;
}

static int most(int a, int b)
{
    return a > b ? a : b;
}

static struct line line_make(const struct comparison_row *row)
{
    struct line line = {{{""},
                         view_change(row),
                         view_interval(row),
                         view_value(row, SIDE_BASE),
                         view_value(row, SIDE_NEW)}};
    snprintf(line.cells[CELL_VERDICT].text, sizeof line.cells[CELL_VERDICT].text, "%s",
             verdict_names[row->verdict]);
    return line;
}

static void table_widen(struct table *table, const struct line *line)
{
    for (int i = 0; i < CELL_COUNT; i++)
        table->widths[i] = most(table->widths[i], text_columns(line->cells[i].text));
}

/* The names get what the figures leave, and the gaps narrow before a name has to move. */
static void table_measure(struct table *table, const struct comparison *comparison)
{
    int longest = NAME_COLUMNS_MIN, room = TERMINAL_COLUMNS - INDENT;
    table_widen(table, &titles);
    ARRAY_EACH (row, &comparison->rows) {
        struct line line = line_make(row);
        table_widen(table, &line);
        longest = most(longest, text_columns(row->metric) + !row->gating);
    }
    for (int i = 0; i < CELL_COUNT; i++)
        room -= table->widths[i];
    table->gap = longest + 2 * CELL_COUNT <= room ? 2 : 1;
    room -= table->gap * CELL_COUNT;
    table->name_width = longest <= room ? longest : most(room, NAME_COLUMNS_MIN);
}

static void line_write(const struct table *table, enum tone tone, const char *name,
                       const struct line *line)
{
    FILE *stream = table->stream;
    if (text_columns(name) > table->name_width) {
        terminal_paragraph(stream, tone, "%*s%s", INDENT, "", name);
        name = "";
    }
    fprintf(stream, "%s%*s", table->color ? terminal_tone(tone) : "", INDENT, "");
    escape_terminal(stream, name);
    int owed = table->name_width - text_columns(name);
    for (int i = 0; i < CELL_COUNT; i++) {
        int padding = table->widths[i] - text_columns(line->cells[i].text);
        fprintf(stream, "%*s", owed + table->gap + (i == CELL_VERDICT ? 0 : padding), "");
        escape_terminal(stream, line->cells[i].text);
        owed = i == CELL_VERDICT ? padding : 0;
    }
    fprintf(stream, "%s\n", table->color ? terminal_tone(TONE_PLAIN) : "");
}

/* The notes of gating rows; neighbours with the same one share it. */
static void notes_write(FILE *stream, const struct block *block)
{
    for (size_t i = 0; i < block->count && block->rows[i]->gating;) {
        const char *note = block->rows[i]->note;
        string_list metrics = {0};
        for (; i < block->count && block->rows[i]->gating && text_equal(block->rows[i]->note, note);
             i++)
            string_list_add(&metrics, block->rows[i]->metric);
        char *names = string_list_take_joined(&metrics, ", ");
        if (note)
            terminal_paragraph(stream, TONE_PLAIN, "    %s: %s", names, note);
        free(names);
    }
}

static void block_write(const struct table *table, const struct block *block)
{
    terminal_paragraph(table->stream, TONE_STRONG, "%s", block->lead->benchmark);
    for (size_t i = 0; i < block->count; i++) {
        const struct comparison_row *row = block->rows[i];
        char *name = xasprintf("%s%s", row->metric, row->gating ? "" : "*");
        struct line line = line_make(row);
        line_write(table, view_row_tone(row), name, &line);
        free(name);
    }
    notes_write(table->stream, block);
}

/* Returns whether some row does not gate. */
static bool blocks_write(const struct table *table, const struct comparison *comparison)
{
    const struct comparison_row **rows = xcalloc(comparison->rows.count, sizeof(void *));
    ARRAY(struct block) blocks = {0};
    bool starred = false;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        rows[i] = &comparison->rows.items[i];
        if (!i || !text_equal(rows[i]->benchmark, rows[i - 1]->benchmark))
            array_push(&blocks)->rows = &rows[i];
        array_last(&blocks)->count++;
        starred |= !rows[i]->gating;
    }
    ARRAY_EACH (block, &blocks) {
        qsort(block->rows, block->count, sizeof(void *), view_row_order);
        block->lead = block->rows[0];
    }
    if (blocks.count) {
        qsort(blocks.items, blocks.count, sizeof *blocks.items, view_row_order);
        line_write(table, TONE_MUTED, "", &titles);
    }
    ARRAY_EACH (block, &blocks)
        block_write(table, block);
    array_free(&blocks);
    free(rows);
    return starred;
}

/* Warnings and errors are not here: the command prints them on standard error. */
void comparison_write_table(FILE *stream, const void *data)
{
    const struct comparison *comparison = data;
    struct table table = {.stream = stream, .color = terminal_has_color(stream)};
    table_measure(&table, comparison);
    char *headline = view_headline(comparison), *method = view_method(comparison);
    terminal_paragraph(stream, view_gate_tone(comparison), "%s", headline);
    fputc('\n', stream);
    bool starred = blocks_write(&table, comparison);
    fputc('\n', stream);
    for (int side = 0; side < SIDE_COUNT; side++) {
        char *text = view_side(comparison, side);
        terminal_paragraph(stream, TONE_MUTED, "%s: %s", side_names[side], text);
        free(text);
    }
    terminal_paragraph(stream, TONE_MUTED, "%s%s", method,
                       starred ? " Rows with * do not gate." : "");
    free(headline);
    free(method);
}
