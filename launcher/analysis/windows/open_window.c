#include "analysis/windows/open_window.h"

#include <string.h>
#include <sys/param.h>

/* An object and its rows of tallies in one block, since there can be millions a second. */
static void *block_create(size_t size, size_t width, struct count_sum **rows)
{
    char *block = xrealloc(NULL, 1, size + width * sizeof **rows);
    memset(block, 0, size + width * sizeof **rows);
    *rows = (struct count_sum *)(void *)(block + size);
    return block;
}

struct window *window_create(size_t width)
{
    struct count_sum *rows;
    struct window *window = block_create(sizeof *window, width, &rows);
    window->width = width;
    window->sum = rows;
    window->first_ns = INT64_MAX;
    window->tree_first_ns = UINT64_MAX;
    return window;
}

void window_free(struct window *window)
{
    breakdown_free(&window->shares);
    free(window);
}

struct window_part *window_join(struct window *window, struct strand *strand, int32_t tid,
                                const void *thread)
{
    struct count_sum *rows;
    if (!strand) {
        strand = block_create(sizeof *strand, 2 * window->width, &rows);
        *strand = (struct strand){.window = window,
                                  .tid = tid,
                                  .first_thread = thread,
                                  .start = rows,
                                  .last = rows + window->width};
        if (!tid)
            window->tree_strand = strand;
    }
    strand->unordered |= thread != strand->first_thread;
    struct window_part *member = block_create(sizeof *member, 2 * window->width, &rows);
    *member = (struct window_part){
        .strand = strand, .elder = strand->youngest, .alone = rows, .shared = rows + window->width};
    if (member->elder)
        member->elder->younger = member;
    strand->youngest = member;
    window->open++;
    return member;
}

/* Moves an edge outwards to a reading, and adds what it gained. Where readings are not ordered, one
 * that lies inside the edge moves nothing: the window gets the least begin and greatest end. */
static void edge_move(double *edge, double reading, double direction, bool unordered, double *sum)
{
    double gain = (reading - *edge) * direction;
    if (gain > 0 || !unordered) {
        *sum += gain;
        *edge = reading;
    }
}

static void edges_move(const struct strand *strand, struct count_sum *edge,
                       const struct count_sum *reading, double direction, struct count_sum *sum)
{
    bool unordered = strand->unordered;
    for (size_t i = 0; i < strand->window->width; i++) {
        edge_move(&edge[i].value, reading[i].value, direction, unordered, &sum[i].value);
        edge_move(&edge[i].enabled_ns, reading[i].enabled_ns, direction, unordered,
                  &sum[i].enabled_ns);
        edge_move(&edge[i].running_ns, reading[i].running_ns, direction, unordered,
                  &sum[i].running_ns);
        /* The footprint's total follows the order of the records. */
        if (direction > 0)
            edge_move(&edge[i].footprint, reading[i].footprint, 1, false, &sum[i].footprint);
    }
}

static void strand_advance(struct strand *strand, const struct count_sum *reading)
{
    struct window_part *owner = strand->youngest;
    while (!owner->active)
        owner = owner->elder;
    owner->has_shared |= strand->active > 1;
    edges_move(strand, strand->last, reading, 1, strand->active > 1 ? owner->shared : owner->alone);
}

void member_start(struct window_part *member, const struct count_sum *reading)
{
    struct strand *strand = member->strand;
    if (!strand->active) {
        memcpy(strand->start, reading, strand->window->width * sizeof *reading);
        memcpy(strand->last, reading, strand->window->width * sizeof *reading);
    } else {
        strand_advance(strand, reading);
        if (strand->unordered)
            edges_move(strand, strand->start, reading, -1, member->alone);
    }
    if (!member->was_active)
        member->first_ns = (int64_t)reading[ROW_TIME].value;
    member->active = member->was_active = true;
    strand->active++;
    strand->window->active++;
}

static void member_deactivate(struct window_part *member)
{
    member->strand->active -= member->active;
    member->strand->window->active -= member->active;
    member->active = false;
}

void member_stop(struct window_part *member, const struct count_sum *reading)
{
    strand_advance(member->strand, reading);
    member->last_ns = (int64_t)reading[ROW_TIME].value;
    member_deactivate(member);
}

static void member_remove(struct window_part *member)
{
    struct strand *strand = member->strand;
    if (member->elder)
        member->elder->younger = member->younger;
    if (member->younger)
        member->younger->elder = member->elder;
    else
        strand->youngest = member->elder;
    strand->window->open--;
    if (!strand->youngest) {
        if (strand == strand->window->tree_strand)
            strand->window->tree_strand = NULL;
        free(strand);
    }
    free(member);
}

void member_close(struct window_part *member)
{
    struct window *window = member->strand->window;
    count_row_add(window->sum, member->alone, 1, window->width);
    for (struct window_part *covered = member; covered; covered = covered->younger) {
        if (covered->has_shared && member->was_active) {
            count_row_add(window->sum, covered->shared, 1, window->width);
            count_row_clear(covered->shared, window->width);
            covered->has_shared = false;
        }
    }
    if (member->was_active) {
        window->first_ns = MIN(window->first_ns, member->first_ns);
        window->last_ns = MAX(window->last_ns, member->last_ns);
        window->closed++;
    }
    member_remove(member);
}

void member_drop(struct window_part *member)
{
    struct window_part *heir = member->elder;
    while (heir && !heir->was_active)
        heir = heir->elder;
    if (heir && member->has_shared) {
        heir->has_shared |= heir->elder != NULL;
        count_row_add(heir->elder ? heir->shared : heir->alone, member->shared, 1,
                      member->strand->window->width);
    }
    member_deactivate(member);
    member_remove(member);
}
