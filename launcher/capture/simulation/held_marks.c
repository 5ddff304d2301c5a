#include "capture/simulation/held_marks.h"

#include <string.h>

/* So many in a row have a dump each. After that there is one whenever the row has grown by a 32nd,
 * which bounds what a discard or a crash takes with it. A million need some 500 dumps. */
enum { DUMPED_IN_A_ROW = 256, GROWTH_DIVISOR = 32 };

static void stop_count(struct marker *marker, const struct mark *mark)
{
    marker->ends += mark->kind == MARK_END;
    marker->stops += mark->kind == MARK_END || mark->kind == MARK_PAUSE;
}

void marker_hold(struct marker *marker, const struct mark *mark, bool holds)
{
    marker->holds = holds;
    marker->holds_end = mark->kind == MARK_END;
    marker->held_ops += mark->ops;
    stop_count(marker, mark);
}

/* Returns whether it is the same window again. */
static bool window_note(struct marker *marker, const struct mark *mark)
{
    if (marker->text && marker->flags == mark->flags && marker->text_size == mark->text_size &&
        memcmp(marker->text, mark->text, mark->text_size) == 0)
        return true;
    free(marker->text);
    marker->text = xmemdup(mark->text, mark->text_size + 1);
    marker->text_size = mark->text_size;
    marker->flags = mark->flags;
    return false;
}

uint64_t marker_dump(struct marker *marker, struct mark *mark, uint64_t skip, bool alone)
{
    if (!marker->holds)
        stop_count(marker, mark);
    marker->holds = marker->holds_end = false;
    if (mark->kind == MARK_END || mark->kind == MARK_DISCARD) {
        mark->ops += marker->held_ops;
        marker->held_ops = 0;
    }
    bool repeats =
        mark->kind == MARK_BEGIN ? window_note(marker, mark) : mark->kind != MARK_DISCARD;
    /* Progress would go on while a mark is held. */
    if (!repeats || !alone || mark->progress)
        marker->ends = marker->stops = 0;
    bool starts =
        mark->kind == MARK_RESUME || (mark->kind == MARK_BEGIN && !(mark->flags & MARK_PAUSED));
    if (!starts || marker->stops < DUMPED_IN_A_ROW)
        return 0;
    bool ends = marker->ends >= DUMPED_IN_A_ROW && marker->ends - DUMPED_IN_A_ROW >= skip;
    return marker->stops / GROWTH_DIVISOR * 2 + ends;
}

void marker_free(void *marker)
{
    free(((struct marker *)marker)->text);
    free(marker);
}
