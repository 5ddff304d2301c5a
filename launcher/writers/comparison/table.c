/* The terminal's table: a block for each benchmark, the most changed first. */
#include "base/text.h"
#include "writers/comparison/formats.h"
#include "writers/comparison/view.h"
#include "writers/text/paragraph.h"

enum { ROW_INDENT = 2, NOTE_INDENT = 4 };

static const struct grid_column columns[] = {
    {""},
    {"verdict"},
    {"change", .numeric = true},
    {"interval", .numeric = true},
    {"base", .numeric = true},
    {"new", .numeric = true},
};

/* The rows of one benchmark. Blocks are sorted by `lead`, their most notable row. */
struct block {
    const struct comparison_row *lead, **rows;
    size_t count;
};

static void row_add(struct grid *grid, const struct comparison_row *row)
{
    const struct figure cells[] = {figure_format("%s", verdict_names[row->verdict]),
                                   view_change(row), view_interval(row), view_value(row, SIDE_BASE),
                                   view_value(row, SIDE_NEW)};
    grid_format(grid, "%s%s", row->metric, row->gating ? "" : "*");
    grid_tone(grid, view_row_tone(row));
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        grid_text(grid, cells[i].text);
        grid_tone(grid, view_row_tone(row));
    }
}

/* Adds the notes of gating rows. Consecutive rows with the same note share one line. */
static void notes_add(struct grid *grid, const struct block *block)
{
    for (size_t i = 0; i < block->count && block->rows[i]->gating;) {
        const char *note = block->rows[i]->note;
        string_list metrics = {0};
        for (; i < block->count && block->rows[i]->gating && text_equal(block->rows[i]->note, note);
             i++)
            string_list_add(&metrics, block->rows[i]->metric);
        char *names = string_list_take_joined(&metrics, ", ");
        if (note) {
            char *line = xasprintf("%s: %s", names, note);
            grid_line(grid, TONE_PLAIN, NOTE_INDENT, line);
            free(line);
        }
        free(names);
    }
}

/* Returns whether some row does not gate. */
static bool blocks_write(FILE *stream, const struct comparison *comparison)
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
        struct grid *grid = grid_open(stream, GRID_TERMINAL, columns, COUNT_OF(columns));
        grid_indent(grid, ROW_INDENT);
        ARRAY_EACH (block, &blocks) {
            grid_line(grid, TONE_STRONG, 0, block->lead->benchmark);
            for (size_t i = 0; i < block->count; i++)
                row_add(grid, block->rows[i]);
            notes_add(grid, block);
        }
        grid_squeeze(grid);
        grid_close(grid);
    }
    array_free(&blocks);
    free(rows);
    return starred;
}

/* The command itself prints warnings and errors, on standard error. */
void comparison_write_table(FILE *stream, const void *data)
{
    const struct comparison *comparison = data;
    char *headline = view_headline(comparison), *method = view_method(comparison);
    terminal_paragraph(stream, view_gate_tone(comparison), 0, headline);
    fputc('\n', stream);
    bool starred = blocks_write(stream, comparison);
    fputc('\n', stream);
    for (int side = 0; side < SIDE_COUNT; side++) {
        char *text = view_side(comparison, side);
        paragraph_print(stream, GRID_TERMINAL, TONE_MUTED, "%s: %s", side_names[side], text);
        free(text);
    }
    paragraph_print(stream, GRID_TERMINAL, TONE_MUTED, "%s%s", method,
                    starred ? " Rows with * do not gate." : "");
    free(headline);
    free(method);
}
