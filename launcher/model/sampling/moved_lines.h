/* Tells from their costs alone where an edit has moved the source lines of each function. */
#pragma once

#include "model/sampling/profile.h"

struct line_cost {
    const char *symbol, *file; /* not its own */
    uint32_t line, new_line;
    double cost;
};

typedef ARRAY(struct line_cost) line_cost_list;

/* Unless the frame has no line. */
void line_costs_add(line_cost_list *lines, const struct frame *frame, double cost);

/* Sorts both lists, and sets the base's new_line. */
void moved_lines_find(line_cost_list *base, line_cost_list *now);

/* The new side's number for the line of one of the base's frames. */
uint32_t moved_lines_get(const line_cost_list *base, const struct frame *frame);
