#include "writers/comparison/notes.h"

#include "base/text.h"

#include <string.h>

enum { SHARED_ROWS_MIN = 3 };

struct part {
    char *text;
    ARRAY(const struct comparison_row *) rows;
};

typedef ARRAY(struct part) part_list;

static string_list note_split(const char *note)
{
    string_list parts = {0};
    while (note) {
        const char *end = strstr(note, "; ");
        *array_push(&parts) = xstrndup(note, end ? (size_t)(end - note) : strlen(note));
        note = end ? end + 2 : NULL;
    }
    return parts;
}

static struct part *part_find_or_add(part_list *parts, const char *text)
{
    ARRAY_EACH (part, parts)
        if (text_equal(part->text, text))
            return part;
    array_push(parts)->text = xstrdup(text);
    return array_last(parts);
}

static bool rows_are_same(const struct part *a, const struct part *b)
{
    return a->rows.count == b->rows.count &&
           memcmp(a->rows.items, b->rows.items, a->rows.count * sizeof(void *)) == 0;
}

struct notes notes_collect(const struct comparison *comparison)
{
    part_list parts = {0};
    ARRAY_EACH (row, &comparison->rows) {
        string_list texts = note_split(row->note);
        ARRAY_EACH (text, &texts) {
            struct part *part = part_find_or_add(&parts, *text);
            *array_push(&part->rows) = row;
        }
        string_list_free(&texts);
    }
    struct notes notes = {0};
    size_t number = 0;
    for (size_t i = 0; i < parts.count;) {
        /* Parts that always come together make one footnote. */
        const struct part *first = &parts.items[i];
        if (first->rows.count < SHARED_ROWS_MIN) {
            i++;
            continue;
        }
        bool everywhere = first->rows.count == comparison->rows.count;
        number += !everywhere;
        string_list texts = {0};
        for (; i < parts.count && rows_are_same(first, &parts.items[i]); i++) {
            string_list_add(&texts, parts.items[i].text);
            string_list_add(&notes.shared, parts.items[i].text);
            *array_push(&notes.numbers) = everywhere ? 0 : number;
        }
        char *text = string_list_take_joined(&texts, "; ");
        if (everywhere)
            string_list_addf(&notes.footnotes, "All rows: %s", text);
        else
            string_list_addf(&notes.footnotes, "[%zu] %s", number, text);
        free(text);
    }
    ARRAY_EACH (part, &parts) {
        free(part->text);
        array_free(&part->rows);
    }
    array_free(&parts);
    return notes;
}

void notes_free(struct notes *notes)
{
    string_list_free(&notes->shared);
    array_free(&notes->numbers);
    string_list_free(&notes->footnotes);
}

char *notes_marked_metric(const struct notes *notes, const struct comparison_row *row)
{
    string_list parts = note_split(row->note), pieces = {0};
    string_list_add(&pieces, row->metric);
    size_t last = 0;
    for (size_t i = 0; i < notes->shared.count; i++) {
        size_t number = notes->numbers.items[i];
        if (number > last && string_list_has(&parts, notes->shared.items[i])) {
            string_list_addf(&pieces, "%s[%zu]", last ? "" : " ", number);
            last = number;
        }
    }
    string_list_free(&parts);
    return string_list_take_joined(&pieces, "");
}

char *notes_own(const struct notes *notes, const struct comparison_row *row)
{
    string_list parts = note_split(row->note), own = {0};
    ARRAY_EACH (part, &parts)
        if (!string_list_has(&notes->shared, *part))
            string_list_add(&own, *part);
    string_list_free(&parts);
    return string_list_take_joined(&own, "; ");
}
