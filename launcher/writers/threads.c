#include "writers/threads.h"

#include "writers/result/json_profile.h"
#include "writers/text/json_value.h"
#include "writers/text/number_format.h"
#include "writers/text/paragraph.h"

#include <inttypes.h>

static const struct thread_view *first_view(const void *data)
{
    const thread_view_list *views = data;
    return &views->items[0];
}

/* How often the thread ran on each CPU, as "0:12 3:1". */
static void runs_add(struct grid *grid, const struct thread_times *thread)
{
    string_list runs = {0};
    ARRAY_EACH (cpu, &thread->cpus)
        string_list_addf(&runs, "%" PRIu32 ":%" PRIu64, cpu->cpu, cpu->runs);
    char *text = string_list_take_joined(&runs, " ");
    grid_text(grid, text);
    free(text);
}

static void shares_add(struct grid *grid, const double *shares)
{
    if (isnan(shares[THREAD_RUNNING]))
        grid_text(grid, "-");
    else
        grid_format(grid, "%.1f %5.1f %5.1f", 100 * shares[THREAD_RUNNING],
                    100 * shares[THREAD_QUEUED], 100 * shares[THREAD_SLEEPING]);
}

static void times_add(struct grid *grid, const struct thread_times *thread)
{
    grid_text(grid, thread->name);
    grid_text(grid, thread->other ? NULL : figure_format("%d", thread->tid).text);
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        grid_text(grid, figure_scaled((double)thread->state_ns[state], "ns").text);
}

static void lost_print(FILE *stream, enum grid_style style, const struct thread_states *states)
{
    if (states->lost)
        paragraph_print(stream, style, TONE_WARNING,
                        "  %" PRIu64 " scheduler records were lost, so these times are not exact",
                        states->lost);
}

enum { SUMMARY_COLUMNS = 6 };

static const struct grid_column text_columns[] = {
    {"thread"},
    {"tid", .numeric = true},
    {"running", .numeric = true},
    {"queued", .numeric = true},
    {"sleeping", .numeric = true},
    {"relative % r/q/s", .numeric = true},
    {"absolute % r/q/s", .numeric = true},
    {"start", .numeric = true},
    {"cpu:runs", .wraps = true},
};

void thread_summary_print(FILE *stream, enum grid_style style, const struct thread_states *states,
                          size_t top)
{
    thread_list threads = thread_states_ranked(states, false);
    struct grid *grid = grid_open(stream, style, text_columns, SUMMARY_COLUMNS);
    grid_indent(grid, 2);
    for (size_t i = 0; i < threads.count && i < top; i++) {
        times_add(grid, threads.items[i]);
        shares_add(grid, thread_times_shares(threads.items[i], 0).relative);
    }
    grid_close(grid);
    if (style == GRID_MARKDOWN)
        putc('\n', stream);
    if (threads.count > top)
        paragraph_print(stream, style, TONE_MUTED, "  and %zu more: see perfwrap threads",
                        threads.count - top);
    lost_print(stream, style, states);
    array_free(&threads);
}

static void view_print(FILE *stream, const struct thread_view *view)
{
    thread_list threads = thread_states_ranked(view->states, view->runqueue_only);
    int64_t longest_ns = thread_states_longest_ns(view->states);
    struct grid *grid = grid_open(stream, GRID_TERMINAL, text_columns, COUNT_OF(text_columns));
    grid_indent(grid, view->title ? 2 : 0);
    ARRAY_EACH (thread, &threads) {
        struct thread_shares shares = thread_times_shares(*thread, longest_ns);
        times_add(grid, *thread);
        shares_add(grid, shares.relative);
        shares_add(grid, shares.absolute);
        grid_text(grid,
                  (*thread)->other ? "-" : figure_scaled((double)(*thread)->start_ns, "ns").text);
        runs_add(grid, *thread);
    }
    grid_close(grid);
    lost_print(stream, GRID_TERMINAL, view->states);
    array_free(&threads);
}

static void table_write(FILE *stream, const void *data)
{
    const thread_view_list *views = data;
    ARRAY_EACH (view, views) {
        if (view != views->items)
            putc('\n', stream);
        if (view->title)
            terminal_paragraph(stream, TONE_STRONG, 0, view->title);
        view_print(stream, view);
    }
}

static void json_format_write(FILE *stream, const void *data)
{
    const struct thread_view *view = first_view(data);
    json_write(stream, json_thread_states(view->states, view->runqueue_only));
}

static void csv_write(FILE *stream, const void *data)
{
    static const struct grid_column columns[] = {
        {"tid"},
        {"name"},
        {"running_ns"},
        {"queued_ns"},
        {"sleeping_ns"},
        {"start_ns"},
        {"absolute_running"},
        {"absolute_queued"},
        {"absolute_sleeping"},
        {"relative_running"},
        {"relative_queued"},
        {"relative_sleeping"},
        {"runs_by_cpu"},
    };
    const struct thread_view *view = first_view(data);
    thread_list threads = thread_states_ranked(view->states, view->runqueue_only);
    int64_t longest_ns = thread_states_longest_ns(view->states);
    struct grid *grid = grid_open(stream, GRID_CSV, columns, COUNT_OF(columns));
    ARRAY_EACH (each, &threads) {
        const struct thread_times *thread = *each;
        struct thread_shares shares = thread_times_shares(thread, longest_ns);
        grid_number(grid, thread->tid);
        grid_text(grid, thread->name);
        for (int state = 0; state < THREAD_STATE_COUNT; state++)
            grid_format(grid, "%" PRId64, thread->state_ns[state]);
        grid_format(grid, "%" PRId64, thread->start_ns);
        for (int state = 0; state < THREAD_STATE_COUNT; state++)
            grid_number(grid, shares.absolute[state]);
        for (int state = 0; state < THREAD_STATE_COUNT; state++)
            grid_number(grid, shares.relative[state]);
        runs_add(grid, thread);
    }
    grid_close(grid);
    array_free(&threads);
}

const struct format thread_formats[] = {
    {"table", table_write}, {"json", json_format_write}, {"csv", csv_write}, {0}};
