/* A pull-request comment: what needs attention is open, and the rest is folded away. */
#include "base/memory_text.h"
#include "writers/comparison/formats.h"
#include "writers/comparison/view.h"
#include "writers/text/escape.h"

/* GitHub refuses a comment of more than 65,536 characters. The rest is room for closing lines. */
enum { COMMENT_BYTES = 64000, NOTICES_MAX = 10 };

/* Takes back what was written since start, if the comment has grown too long. */
static bool comment_keeps(FILE *comment, long start)
{
    if (ftell(comment) <= COMMENT_BYTES)
        return true;
    fseek(comment, start, SEEK_SET);
    return false;
}

/* Takes over the text. */
static void line_write(FILE *comment, const char *before, char *text, const char *after)
{
    long start = ftell(comment);
    fputs(before, comment);
    escape_markdown(comment, text);
    fputs(after, comment);
    comment_keeps(comment, start);
    free(text);
}

static void notices_write(FILE *comment, const char *lead, const string_list *notices)
{
    for (size_t i = 0; i < notices->count && i < NOTICES_MAX; i++)
        line_write(comment, lead, xstrdup(notices->items[i]), "\n\n");
    if (notices->count > NOTICES_MAX)
        fprintf(comment, "%s%zu more are left out.\n\n", lead, notices->count - NOTICES_MAX);
}

static void cell_write(FILE *comment, const char *text, bool strong)
{
    fputs(strong ? " **" : " ", comment);
    escape_markdown(comment, text);
    fputs(strong ? "** |" : " |", comment);
}

static void row_write(FILE *comment, const struct comparison_row *row, bool notes)
{
    bool strong = view_row_tone(row) == TONE_BAD || view_row_tone(row) == TONE_GOOD;
    fputc('|', comment);
    cell_write(comment, row->benchmark, false);
    cell_write(comment, row->metric, false);
    cell_write(comment, verdict_names[row->verdict], strong);
    cell_write(comment, view_change(row).text, strong);
    cell_write(comment, view_interval(row).text, false);
    cell_write(comment, view_value(row, SIDE_BASE).text, false);
    cell_write(comment, view_value(row, SIDE_NEW).text, false);
    if (notes)
        cell_write(comment, row->note ? row->note : "", false);
    fputc('\n', comment);
}

static void section_write(FILE *comment, const struct view_section *section)
{
    bool notes = false;
    for (size_t i = 0; i < section->count; i++)
        notes |= section->rows[i]->note != NULL;
    if (section->folded)
        fprintf(comment, "<details><summary>%s (%zu)</summary>\n\n", section->title,
                section->count);
    fprintf(comment,
            "| benchmark | metric | verdict | change | interval | base | new |%s\n"
            "|---|---|---|--:|--:|--:|--:|%s\n",
            notes ? " note |" : "", notes ? "---|" : "");
    for (size_t i = 0; i < section->count; i++) {
        long start = ftell(comment);
        row_write(comment, section->rows[i], notes);
        if (!comment_keeps(comment, start)) {
            fprintf(comment, "\n%zu more rows do not fit in a comment; JSON and HTML have all.\n",
                    section->count - i);
            break;
        }
    }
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
