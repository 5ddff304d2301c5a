/* The parts of notes that many rows share are said once, as numbered footnotes. */
#pragma once

#include "model/comparison.h"

struct notes {
    string_list shared;    /* the parts that are in a footnote */
    ARRAY(size_t) numbers; /* of each one's footnote; 0 if every row has it and none needs a mark */
    string_list footnotes; /* "[1] text" or "All rows: text" */
};

struct notes notes_collect(const struct comparison *comparison);
void notes_free(struct notes *notes);

/* The caller frees each of these. */

/* The row's metric with the marks of its footnotes: "time [1]". */
char *notes_marked_metric(const struct notes *notes, const struct comparison_row *row);

/* What the footnotes leave of the row's note; it may be empty. */
char *notes_own(const struct notes *notes, const struct comparison_row *row);
