#include "cli/hot_source.h"

#include "base/text.h"
#include "model/sampling/sampled_event.h"
#include "pipeline/load.h"
#include "readers/perf_script/perf_script.h"

static bool benchmark_has_samples(const struct benchmark *benchmark)
{
    return benchmark->hot;
}

static void entry_add(struct hot_source *source, struct hot_entry entry, struct profile *profile,
                      const struct hot_request *request)
{
    hot_filter_apply(&request->filter, profile);
    *array_push(&source->entries) = entry;
}

static int result_load(struct hot_source *source, struct input *input,
                       const struct hot_request *request, struct error *error)
{
    static const struct benchmark_contents kind = {"samples", "--hot", benchmark_has_samples};
    if (benchmark_choice_load(&source->choice, input, &kind, request->benchmark, error) < 0)
        return -1;
    ARRAY_EACH (each, &source->choice.benchmarks) {
        struct benchmark *benchmark = *each;
        if (request->event &&
            sampled_event_match(benchmark->hot->event, request->event) == MATCH_NONE)
            return error_set(error,
                             "--event: %s has samples of %s, not of %s; record them with "
                             "`perfwrap run --hot=%s`",
                             input->name, benchmark->hot->event, request->event, request->event);
        struct hot_entry entry = {benchmark_title(benchmark), hot_side_of(benchmark),
                                  benchmark->ops_source == OPS_DEFAULT};
        entry_add(source, entry, benchmark->hot, request);
    }
    return 0;
}

static int text_load(struct hot_source *source, struct input *input,
                     const struct hot_request *request, struct error *error)
{
    if (request->benchmark)
        return error_set(error, "--benchmark: %s is not a result, so it has no benchmarks",
                         input->name);
    struct perf_script_request script = {
        request->event, hot_filter_needs_addresses(&request->filter, &request->grouping)};
    string_list warnings = {0};
    source->text = perf_script_read(input, &script, &warnings, error);
    benchmark_choice_warn(input, &warnings);
    if (!source->text)
        return -1;
    struct hot_entry entry = {NULL, {source->text, source->text->total, NAN}, true};
    entry_add(source, entry, source->text, request);
    return 0;
}

int hot_source_load(struct hot_source *source, const char *path, const struct hot_request *request,
                    struct error *error)
{
    struct input input;
    int status = input_open(&input, path, error);
    source->name = xstrdup(input.name);
    if (status == 0)
        status = (load_is_json(&input) ? result_load : text_load)(source, &input, request, error);
    input_close(&input);
    return status;
}

const struct hot_entry *hot_source_counterpart(const struct hot_source *base,
                                               const struct hot_source *source,
                                               const struct hot_entry *entry)
{
    ARRAY_EACH (candidate, &base->entries)
        if (text_equal(candidate->title, entry->title))
            return candidate;
    return base->entries.count == 1 && source->entries.count == 1 ? base->entries.items : NULL;
}

static bool entry_has_periods(const struct hot_entry *entry)
{
    return entry->title || entry->side.unfiltered.weight != entry->side.unfiltered.samples;
}

int hot_entry_check_base(const struct hot_entry *entry, const struct hot_entry *base,
                         struct error *error)
{
    const char *event = entry->side.profile->event, *base_event = base->side.profile->event;
    if (sampled_event_match(event, base_event) == MATCH_NONE)
        return error_set(error,
                         "the base has samples of '%s', not of '%s'; record the same event, or "
                         "choose it with --event",
                         base_event, event);
    if (isnan(entry->side.ops) != isnan(base->side.ops) &&
        !(entry->ops_are_runs && base->ops_are_runs))
        return error_set(error, "only one of the two files counts operations, so their costs "
                                "cannot be compared; record both in the same way");
    if (sampled_event_is_clock(event) && entry_has_periods(entry) != entry_has_periods(base))
        return error_set(error, "only one of the two files gives its samples' periods; print both "
                                "with `perf script -F +period`");
    return 0;
}

void hot_source_free(struct hot_source *source)
{
    ARRAY_EACH (entry, &source->entries)
        free(entry->title);
    array_free(&source->entries);
    profile_free(source->text);
    benchmark_choice_free(&source->choice);
    free(source->name);
}
