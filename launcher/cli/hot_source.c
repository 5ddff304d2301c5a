#include "cli/hot_source.h"

#include "base/text.h"
#include "model/sampling/sampled_event.h"

int hot_source_load(struct hot_source *source, const char *path, const struct hot_request *request,
                    struct error *error)
{
    struct profile_file *file = &source->file;
    struct profile_request wanted = {
        .kind = PROFILE_SAMPLES,
        .benchmark = request->benchmark,
        .script = {request->event,
                   hot_filter_needs_addresses(&request->filter, &request->grouping)},
    };
    if (profile_input_load(file, path, &wanted, error) < 0)
        return -1;
    ARRAY_EACH (each, &file->benchmarks) {
        struct benchmark *benchmark = *each;
        if (file->is_result && request->event &&
            sampled_event_match(benchmark->hot->event, request->event) == MATCH_NONE)
            return error_set(error,
                             "--event: %s has samples of %s, not of %s; record them with "
                             "`perfwrap run --hot=%s`",
                             file->name, benchmark->hot->event, request->event, request->event);
        *array_push(&source->entries) =
            (struct hot_entry){profile_file_title(file, benchmark), hot_side_of(benchmark),
                               benchmark->ops_source == OPS_DEFAULT};
        hot_filter_apply(&request->filter, benchmark->hot);
    }
    return 0;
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
    profile_file_free(&source->file);
}
