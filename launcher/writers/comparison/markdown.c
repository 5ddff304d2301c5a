/* A pull-request comment: what needs attention is open, and the rest is folded away. */
#include "base/memory_text.h"
#include "writers/comparison/formats.h"
#include "writers/comparison/view.h"
#include "writers/text/escape.h"
#include "writers/text/grid.h"

/* GitHub refuses a comment of more than 65,536 characters. The rest is room for closing lines. */
enum { COMMENT_BYTES = 64000, NOTICES_MAX = 10 };

/* Frees the text. A line that makes the comment too long is taken back. */
static void line_write(FILE *comment, const char *before, char *text, const char *after)
{
    long start = ftell(comment);
    fputs(before, comment);
    escape_markdown(comment, text);
    fputs(after, comment);
    if (ftell(comment) > COMMENT_BYTES)
        fseek(comment, start, SEEK_SET);
    free(text);
}

static void notices_write(FILE *comment, const char *lead, const string_list *notices)
{
    for (size_t i = 0; i < notices->count && i < NOTICES_MAX; i++)
        line_write(comment, lead, xstrdup(notices->items[i]), "\n\n");
    if (notices->count > NOTICES_MAX)
        fprintf(comment, "%s%zu more are left out.\n\n", lead, notices->count - NOTICES_MAX);
}

static void row_add(struct grid *grid, const struct comparison_row *row)
{
    bool changed = view_row_tone(row) == TONE_BAD || view_row_tone(row) == TONE_GOOD;
    grid_text(grid, row->benchmark);
    grid_text(grid, row->metric);
    grid_text(grid, verdict_names[row->verdict]);
    grid_tone(grid, changed ? TONE_STRONG : TONE_PLAIN);
    grid_text(grid, view_change(row).text);
    grid_tone(grid, changed ? TONE_STRONG : TONE_PLAIN);
    grid_text(grid, view_interval(row).text);
    grid_text(grid, view_value(row, SIDE_BASE).text);
    grid_text(grid, view_value(row, SIDE_NEW).text);
    grid_text(grid, row->note);
}

static void section_write(FILE *comment, const struct view_section *section)
{
    static const struct grid_column columns[] = {
        {"benchmark"},
        {"metric"},
        {"verdict"},
        {"change", .numeric = true},
        {"interval", .numeric = true},
        {"base", .numeric = true},
        {"new", .numeric = true},
        {"note", .optional = true},
    };
    if (section->folded)
        fprintf(comment, "<details><summary>%s (%zu)</summary>\n\n", section->title,
                section->count);
    struct grid *grid = grid_open(comment, GRID_MARKDOWN, columns, COUNT_OF(columns));
    for (size_t i = 0; i < section->count; i++)
        row_add(grid, section->rows[i]);
    size_t left_out = grid_close_within(grid, COMMENT_BYTES);
    if (left_out)
        fprintf(comment, "\n%zu more rows do not fit in a comment; JSON and HTML have all.\n",
                left_out);
    fputs(section->folded ? "\n</details>\n\n" : "\n", comment);
}

void comparison_write_markdown(FILE *stream, const void *data)
{
    const struct comparison *comparison = data;
    struct memory_text memory;
    FILE *comment = memory_text_open(&memory);
    line_write(comment, "### ", view_headline(comparison), "\n\n");
    notices_write(comment, "> **Error:** ", &comparison->errors);
    notices_write(comment, "> **Warning:** ", &comparison->warnings);
    line_write(comment, "Base: ", view_side(comparison, SIDE_BASE), ".\n");
    line_write(comment, "New: ", view_side(comparison, SIDE_NEW), ".\n");
    line_write(comment, "", view_method(comparison), "\n\n");

    struct view_section sections[VIEW_SECTIONS];
    row_list rows = view_sections(comparison, sections);
    for (int i = 0; i < VIEW_SECTIONS; i++)
        if (sections[i].count)
            section_write(comment, &sections[i]);
    array_free(&rows);
    char *text = memory_text_close(&memory);
    fwrite(text, 1, memory.size, stream);
    free(text);
}
