/* The rows of one benchmark in a comparison. */
#pragma once

#include "analysis/compare/gate_rules.h"
#include "analysis/compare/verdict.h"

struct row_builder {
    const struct gate_rules *rules;
    struct comparison *comparison;
    ARRAY(struct evidence) evidence; /* for the rows that await a verdict */
    struct intern shown, uncounted;  /* metrics that got a row, and those passed over */
};

/* Adds a row for each metric. Either benchmark may be NULL. */
void row_builder_add(struct row_builder *builder, const struct benchmark *const pair[SIDE_COUNT],
                     const char *title);

/* Judges the rows and frees what the builder holds. */
void row_builder_finish(struct row_builder *builder);
