#include "model/sampling/moved_lines.h"

#include <math.h>
#include <string.h>

static struct line_cost line_of(const struct frame *frame, double cost)
{
    return (struct line_cost){frame->symbol ? frame->symbol : "", frame->file, frame->line,
                              frame->line, cost};
}

void line_costs_add(line_cost_list *lines, const struct frame *frame, double cost)
{
    if (frame->file && frame->line)
        *array_push(lines) = line_of(frame, cost);
}

static int function_order(const struct line_cost *a, const struct line_cost *b)
{
    int order = strcmp(a->symbol, b->symbol);
    return order ? order : strcmp(a->file, b->file);
}

static int line_order(const void *left, const void *right)
{
    const struct line_cost *a = left, *b = right;
    int order = function_order(a, b);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

/* A line appears once for each stack that leads to it. */
static void lines_sort_and_join(line_cost_list *lines)
{
    if (!lines->count)
        return;
    struct line_cost *last = lines->items;
    qsort(last, lines->count, sizeof *last, line_order);
    for (size_t i = 1; i < lines->count; i++) {
        if (line_order(last, &lines->items[i]) == 0)
            last->cost += lines->items[i].cost;
        else
            *++last = lines->items[i];
    }
    lines->count = (size_t)(last - lines->items) + 1;
}

static const struct line_cost *line_find(const line_cost_list *lines, struct line_cost wanted)
{
    return lines->count ? bsearch(&wanted, lines->items, lines->count, sizeof wanted, line_order)
                        : NULL;
}

/* The lines of one function in one file, from that position on. */
static line_cost_list function_lines(const line_cost_list *lines, size_t first)
{
    line_cost_list function = {lines->items + first};
    while (first + function.count < lines->count &&
           function_order(function.items, &function.items[function.count]) == 0)
        function.count++;
    return function;
}

/* How far the line's cost is from that of the new side's line, so many further down. */
static double mismatch(struct line_cost line, const line_cost_list *now, int64_t shift)
{
    int64_t number = line.line + shift;
    if (number < 1 || number > UINT32_MAX)
        return INFINITY;
    line.line = (uint32_t)number;
    const struct line_cost *partner = line_find(now, line);
    return fabs(line.cost - (partner ? partner->cost : 0));
}

/* After one edit, the lines above it have moved like the function's first, and those below like its
 * last. The edit is put where the costs then agree best, if that is better than with no move. */
static void function_align(const line_cost_list *base, const line_cost_list *now)
{
    int64_t above = (int64_t)now->items->line - base->items->line;
    int64_t below = (int64_t)array_last(now)->line - array_last(base)->line;
    double *from_here = xcalloc(base->count + 1, sizeof *from_here), least = 0, up_to_here = 0;
    for (size_t i = base->count; i-- > 0;) {
        from_here[i] = from_here[i + 1] + mismatch(base->items[i], now, below);
        least += mismatch(base->items[i], now, 0);
    }
    size_t edit = SIZE_MAX;
    for (size_t i = 0; i <= base->count; i++) {
        if (up_to_here + from_here[i] < least) {
            least = up_to_here + from_here[i];
            edit = i;
        }
        up_to_here += i < base->count ? mismatch(base->items[i], now, above) : 0;
    }
    for (size_t i = 0; edit != SIZE_MAX && i < base->count; i++)
        base->items[i].new_line = (uint32_t)(base->items[i].line + (i < edit ? above : below));
    free(from_here);
}

void moved_lines_find(line_cost_list *base, line_cost_list *now)
{
    lines_sort_and_join(base);
    lines_sort_and_join(now);
    for (size_t i = 0, j = 0; i < base->count && j < now->count;) {
        int order = function_order(&base->items[i], &now->items[j]);
        line_cost_list before = order <= 0 ? function_lines(base, i) : (line_cost_list){0};
        line_cost_list after = order >= 0 ? function_lines(now, j) : (line_cost_list){0};
        if (before.count && after.count)
            function_align(&before, &after);
        i += before.count;
        j += after.count;
    }
}

uint32_t moved_lines_get(const line_cost_list *base, const struct frame *frame)
{
    const struct line_cost *line = frame->file ? line_find(base, line_of(frame, 0)) : NULL;
    return line ? line->new_line : frame->line;
}
