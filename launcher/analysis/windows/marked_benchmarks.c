#include "analysis/windows/marked_benchmarks.h"

#include "analysis/windows/high_pass.h"
#include "base/text.h"
#include "model/limits.h"

#include <string.h>

/* The name and parameters in a mark's text, made UTF-8 as the result will show them. */
static char *text_parse(const struct mark *mark, pair_list *params)
{
    char *raw = memcpy(xcalloc(mark->text_size + 1, 1), mark->text, mark->text_size);
    string_list pieces = {0};
    for (size_t offset = 0; offset <= mark->text_size; offset += strlen(raw + offset) + 1)
        *array_push(&pieces) = text_to_utf8(raw + offset);
    for (size_t i = 1; i < pieces.count; i += 2)
        pair_list_set(params, pieces.items[i], i + 1 < pieces.count ? pieces.items[i + 1] : "");
    char *name = text_to_utf8(raw);
    string_list_free(&pieces);
    free(raw);
    return name;
}

static uint32_t entry_find(struct marked_benchmarks *marked, const struct mark *mark)
{
    pair_list params = {0};
    size_t size;
    char *name = text_parse(mark, &params), *identity = result_identity(name, &params, &size);
    uint32_t id = intern_add(&marked->identities, identity, size);
    if (id == marked->entries.count)
        *array_push(&marked->entries) =
            (struct marked_benchmark){.params = params, .scope = marked->setup->scope};
    else
        pair_list_free(&params);
    free(identity);
    free(name);
    return id;
}

uint32_t marked_benchmarks_find(struct marked_benchmarks *marked, const struct mark *mark)
{
    uint32_t spelling = intern_find(&marked->spellings, mark->text, mark->text_size);
    if (spelling != INTERN_NONE)
        return marked->spelt.items[spelling];
    if (marked->spelt.count == BENCHMARKS_MAX) {
        marked->full = true;
        return INTERN_NONE;
    }
    uint32_t id = entry_find(marked, mark);
    intern_add(&marked->spellings, mark->text, mark->text_size);
    return *array_push(&marked->spelt) = id;
}

struct window *marked_benchmarks_open(struct marked_benchmarks *marked, uint32_t benchmark,
                                      bool warmup)
{
    struct window **open = &marked->entries.items[benchmark].open[warmup];
    if (*open)
        return *open;
    struct window *window = *open = window_create(count_row_width(marked->setup));
    window->benchmark = benchmark;
    window->warmup = warmup;
    const struct window_listener *listener = marked->setup->listener;
    if (listener && !warmup)
        window->listener_state = listener->open(listener->context, benchmark);
    return window;
}

static bool window_is_selected(const struct window *window, const struct window_rules *rules)
{
    struct time_range range = window_rules_range(rules);
    return (!range.start_ns || window->first_ns >= range.start_ns) &&
           window->last_ns <= range.end_ns;
}

static void window_keep(struct marked_benchmarks *marked, struct marked_benchmark *entry,
                        struct window *window)
{
    struct window_list *list = &entry->list;
    if (!list->windows)
        entry->first_ns = window->first_ns;
    double other_ns = (double)window->tree_last_ns - (double)window->tree_first_ns;
    window->sum[ROW_OTHER_THREADS] =
        (struct count_sum){.value = window->tree_last_ns ? other_ns - window->own_cpu_ns : 0};
    /* In thread scope the counts, and so the time that they took, are sums over threads. */
    high_pass_apply(window->sum, marked->setup, window->sum[ROW_TIME].value,
                    window_list_anomalies(list, window->width));
    window_list_add(list, window->sum, window->ops, window->width);
    breakdown_merge(&list->breakdown, &window->breakdown, window->width);
    list->disturbances |= window->disturbances;
    list->uncounted_ops |= window->uncounted_ops;
}

void marked_benchmarks_close(struct marked_benchmarks *marked, struct window *window)
{
    struct marked_benchmark *entry = &marked->entries.items[window->benchmark];
    bool whole = window->closed && !window->discarded && !window->unread;
    bool kept = whole && !window->warmup && window_is_selected(window, marked->setup->rules);
    if (kept)
        window_keep(marked, entry, window);
    if (kept || (whole && window->warmup))
        timeline_builder_span(marked->timeline_builder,
                              intern_text(&marked->identities, window->benchmark), window->warmup,
                              window->first_ns, window->last_ns);
    entry->warmups += whole && window->warmup;
    entry->unselected += whole && !window->warmup && !kept;
    entry->discarded += window->discarded && !window->warmup;
    entry->unread += window->unread && !window->warmup;

    const struct window_listener *listener = marked->setup->listener;
    if (listener && !window->warmup)
        listener->close(listener->context, window->listener_state, kept);
    entry->open[window->warmup] = NULL;
    window_free(window);
}

void marked_benchmarks_restart(struct marked_benchmarks *marked, uint32_t benchmark)
{
    struct marked_benchmark *entry = &marked->entries.items[benchmark];
    if (!entry->list.windows)
        return;
    timeline_builder_restart(marked->timeline_builder, intern_text(&marked->identities, benchmark),
                             entry->first_ns);
    entry->warmups += entry->list.windows;
    window_list_free(&entry->list);
    const struct window_listener *listener = marked->setup->listener;
    if (listener)
        listener->restart(listener->context, benchmark);
}

void marked_benchmarks_free(struct marked_benchmarks *marked)
{
    ARRAY_EACH (entry, &marked->entries) {
        window_list_free(&entry->list);
        pair_list_free(&entry->params);
    }
    array_free(&marked->entries);
    intern_free(&marked->identities);
    intern_free(&marked->spellings);
    array_free(&marked->spelt);
}
