#include "analysis/windows/mark_tracker.h"

#include "model/limits.h"

#include <sys/param.h>

void mark_tracker_init(struct mark_tracker *marking, const struct run_setup *setup,
                       struct timeline_builder *timeline_builder)
{
    size_t width = count_row_width(setup);
    *marking =
        (struct mark_tracker){.setup = setup,
                              .ledger = {.setup = setup, .timeline_builder = timeline_builder},
                              .reading = count_row_create(width),
                              .tree_footprint = xcalloc(width, sizeof(double))};
    footprint_init(&marking->footprint, setup);
}

static bool mark_is_own(const struct mark_tracker *marking, const struct mark *mark)
{
    return (mark->flags & MARK_THREAD) ||
           (marking->setup->scope == SCOPE_THREAD && !(mark->flags & MARK_TREE));
}

static void reading_fill(struct mark_tracker *marking, struct marking_thread *marker,
                         const struct mark *mark)
{
    struct count_sum *reading = marking->reading;
    reading[ROW_TIME].value = (double)mark->time_ns;
    reading[ROW_PROGRESS].value = mark->progress == UINT64_MAX ? NAN : (double)mark->progress;
    reading[ROW_OTHER_THREADS].value = (double)mark->tree_cpu_ns - (double)mark->own_cpu_ns;
    for (size_t i = 0; mark->counts && i < marking->setup->channel_count; i++) {
        const struct count *count = &mark->counts[i];
        reading[ROW_CHANNELS + i] = (struct count_sum){
            (double)count->value, (double)count->enabled_ns, (double)count->running_ns};
    }
    bool own = mark_is_own(marking, mark);
    footprint_advance(&marking->footprint, mark, marking->tree_footprint, own ? NULL : reading);
    marking->own_seen |= own;
    if (marking->own_seen)
        footprint_advance(&marking->footprint, mark, marker->footprint, own ? reading : NULL);
}

/* Flags the windows that are counting the marker's work just now. */
static void disturbance_spread(struct mark_tracker *marking, const struct marking_thread *source,
                               unsigned disturbances)
{
    if (!disturbances)
        return;
    ARRAY_EACH (marker, &marking->markers)
        ARRAY_EACH (member, &(*marker)->stack)
            if (*member && (*member)->active && (*marker == source || !(*member)->strand->tid))
                (*member)->strand->window->disturbances |= disturbances;
}

/* Whether another thread is counting for another window, whose work this one will see. */
static bool overlaps_others(const struct mark_tracker *marking, const struct marking_thread *marker,
                            const struct window *window)
{
    size_t others = marking->active[0] + (window->warmup ? 0 : marking->active[1]);
    others -= window->warmup ? 0 : window->active;
    ARRAY_EACH (member, &marker->stack) {
        const struct window *own = *member && (*member)->active ? (*member)->strand->window : NULL;
        others -= own && own != window && !(own->warmup && window->warmup);
    }
    return others > 0;
}

static void listener_tell(const struct mark_tracker *marking, const struct strand *strand,
                          bool starts, int64_t time_ns)
{
    const struct window_listener *listener = marking->setup->listener;
    if (listener && !strand->window->warmup)
        (starts ? listener->start : listener->stop)(
            listener->context, strand->window->listener_state, strand->tid, time_ns);
}

static void member_resume(struct mark_tracker *marking, struct marking_thread *marker,
                          struct window_part *member, const struct mark *mark)
{
    struct window *window = member->strand->window;
    if (member->active)
        return;
    if (!member->strand->tid && overlaps_others(marking, marker, window))
        marking->ledger.entries.items[window->benchmark].overlapped = true;
    if (!member->strand->active)
        listener_tell(marking, member->strand, true, mark->time_ns);
    member_start(member, marking->reading);
    marking->active[window->warmup]++;
    window->disturbances |= mark->disturbances & DISTURBED_BY_PROCESSES;
}

/* For a member that is about to stop counting. */
static void member_leave(struct mark_tracker *marking, const struct window_part *member,
                         int64_t time_ns)
{
    marking->active[member->strand->window->warmup]--;
    if (member->strand->active == 1)
        listener_tell(marking, member->strand, false, time_ns);
}

static void member_pause(struct mark_tracker *marking, struct window_part *member,
                         const struct mark *mark)
{
    if (!member->active)
        return;
    member_leave(marking, member, mark->time_ns);
    member_stop(member, marking->reading);
}

static struct strand *strand_find(const struct marking_thread *marker, const struct window *window)
{
    ARRAY_EACH (member, &marker->stack)
        if (*member && (*member)->strand->window == window && (*member)->strand->tid)
            return (*member)->strand;
    return NULL;
}

static struct window_part *member_begin(struct mark_tracker *marking, struct marking_thread *marker,
                                        const struct mark *mark)
{
    uint32_t benchmark = marked_benchmarks_find(&marking->ledger, mark);
    if (benchmark == INTERN_NONE)
        return NULL;
    uint64_t skip = marking->setup->rules->skip;
    bool warmup = (mark->flags & MARK_WARMUP) ||
                  (skip && marking_thread_count_window(marker, benchmark) < skip);
    struct window *window = marked_benchmarks_open(&marking->ledger, benchmark, warmup);
    bool own = mark_is_own(marking, mark);
    if (own != (marking->setup->scope == SCOPE_THREAD) && !warmup)
        marking->ledger.entries.items[benchmark].scope = own ? SCOPE_THREAD : SCOPE_TREE;
    struct window_part *member =
        window_join(window, own ? strand_find(marker, window) : window->tree_strand,
                    own ? mark->tid : 0, marker);
    member->tree_cpu_ns = mark->tree_cpu_ns;
    member->own_cpu_ns = mark->own_cpu_ns;
    return member;
}

/* The tree's counters are read outside the thread's; the rehearsed skew is the thread's too. */
static void own_cpu_add(const struct mark_tracker *marking, const struct window_part *member,
                        const struct mark *mark)
{
    struct window *window = member->strand->window;
    if (!member->strand->tid || member->elder || !member->was_active)
        return;
    window->tree_first_ns = MIN(window->tree_first_ns, member->tree_cpu_ns);
    window->tree_last_ns = MAX(window->tree_last_ns, mark->tree_cpu_ns);
    window->own_cpu_ns += (double)(mark->own_cpu_ns - member->own_cpu_ns) +
                          fmax(0, marking->footprint.costs[ROW_OTHER_THREADS].per_mark);
}

static void share_add(struct window *window, int32_t tid, double sign)
{
    char *name = xasprintf("thread %d", tid);
    double *counts = breakdown_of(&window->shares, name, window->width);
    for (size_t i = 0; i < window->width; i++)
        counts[i] += sign * window->sum[i].value;
    free(name);
}

static void member_end(struct mark_tracker *marking, struct window_part *member,
                       const struct mark *mark)
{
    struct window *window = member->strand->window;
    window->ops += (double)mark->ops;
    window->discarded |= mark->kind == MARK_DISCARD;
    window->uncounted_ops |= (mark->flags & MARK_NO_OPS) != 0;
    own_cpu_add(marking, member, mark);
    /* The thread's share is what its member adds to the sum. */
    bool shared = marking->setup->rules->verbose && member->strand->tid && member->was_active;
    if (shared)
        share_add(window, mark->tid, -1);
    member_close(member);
    if (shared)
        share_add(window, mark->tid, 1);
    if (!window->open)
        marked_benchmarks_close(&marking->ledger, window);
}

static void marker_exit(struct mark_tracker *marking, struct marking_thread *marker)
{
    while (marker->stack.count) {
        struct window_part *member = marker->stack.items[--marker->stack.count];
        if (!member)
            continue;
        struct window *window = member->strand->window;
        marking->ledger.entries.items[window->benchmark].dropped += !window->warmup;
        if (member->active)
            member_leave(marking, member, (int64_t)member->strand->last[ROW_TIME].value);
        member_drop(member);
        if (!window->open)
            marked_benchmarks_close(&marking->ledger, window);
    }
    marking_threads_remove(&marking->markers, marker);
}

static void window_mark(struct mark_tracker *marking, struct marking_thread *marker,
                        const struct mark *mark)
{
    if (mark->kind == MARK_BEGIN && marker->stack.count < DEPTH_MAX) {
        marking->begun = true;
        struct window_part *begun = member_begin(marking, marker, mark);
        *array_push(&marker->stack) = begun;
    } else if (mark->kind == MARK_BEGIN || !marker->stack.count) {
        return;
    }
    struct window_part *member = *array_last(&marker->stack);
    bool ends = mark->kind == MARK_END || mark->kind == MARK_DISCARD;
    marker->stack.count -= ends;
    if (!member)
        return;
    member->strand->window->unread |= (mark->flags & MARK_UNREAD) != 0;
    if (ends || mark->kind == MARK_PAUSE)
        member_pause(marking, member, mark);
    else if (!(mark->flags & MARK_PAUSED))
        member_resume(marking, marker, member, mark);
    if (ends)
        member_end(marking, member, mark);
}

void mark_tracker_add(struct mark_tracker *marking, const struct mark *mark)
{
    struct marking_thread *marker = marking_threads_get(&marking->markers, mark->writer, mark->tid,
                                                        count_row_width(marking->setup));
    reading_fill(marking, marker, mark);

    /* A mark that stops counting waits for the ring only after its reading. */
    bool starts = mark->kind == MARK_BEGIN || mark->kind == MARK_RESUME;
    unsigned late = starts ? 0 : mark->disturbances & DISTURBED_BY_STALL;
    disturbance_spread(marking, marker, mark->disturbances & ~late);
    if (mark->kind == MARK_THREAD_EXIT) {
        marker_exit(marking, marker);
        return;
    }
    if (mark->flags & MARK_REHEARSAL) {
        footprint_rehearse(&marking->footprint, mark, marking->reading);
    } else if (mark->kind == MARK_RESTART) {
        uint32_t benchmark = marked_benchmarks_find(&marking->ledger, mark);
        if (benchmark != INTERN_NONE)
            marked_benchmarks_restart(&marking->ledger, benchmark);
    } else {
        window_mark(marking, marker, mark);
    }
    disturbance_spread(marking, marker, late);
}

void mark_tracker_writer_exit(struct mark_tracker *marking, uint32_t writer)
{
    for (struct marking_thread *marker;
         (marker = marking_threads_find_writer(&marking->markers, writer));)
        marker_exit(marking, marker);
}

void mark_tracker_finish(struct mark_tracker *marking)
{
    while (marking->markers.count)
        marker_exit(marking, *array_last(&marking->markers));
}

void mark_tracker_free(struct mark_tracker *marking)
{
    mark_tracker_finish(marking);
    array_free(&marking->markers);
    marked_benchmarks_free(&marking->ledger);
    footprint_free(&marking->footprint);
    free(marking->reading);
    free(marking->tree_footprint);
}
