#include "writers/event_catalog.h"

#include "base/intern.h"
#include "base/text.h"
#include "model/event_catalog.h"
#include "writers/text/escape.h"
#include "writers/text/json_value.h"
#include "writers/text/paragraph.h"

#include <string.h>

static const char *status_name(const struct metric_info *info)
{
    return info->status == METRIC_COUNTED ? "available" : metric_status_names[info->status];
}

/* Hundreds of events share a reason, so each is given once, below the table. */
static void status_cell(struct grid *grid, const struct metric_info *info, struct intern *reasons)
{
    if (info->reason)
        grid_format(grid, "%s [%u]", status_name(info),
                    intern_add(reasons, info->reason, strlen(info->reason)) + 1);
    else if (!text_equal(info->source, "perf_event"))
        grid_format(grid, "from %s", info->source);
    else
        grid_text(grid, info->user_only ? "user mode only" : status_name(info));
    grid_tone(grid, info->reason ? TONE_MUTED : TONE_GOOD);
}

static void table_write(FILE *stream, const void *data)
{
    static const struct grid_column columns[] = {
        {"event"}, {"kind"}, {"status"}, {"description", .optional = true, .wraps = true}};
    const struct catalog *catalog = data;
    struct intern reasons = {0};
    if (catalog->entries.count) {
        struct grid *grid = grid_open(stream, GRID_TERMINAL, columns, COUNT_OF(columns));
        ARRAY_EACH (entry, &catalog->entries) {
            grid_text(grid, entry->info.key);
            grid_text(grid, entry->kind);
            status_cell(grid, &entry->info, &reasons);
            grid_text(grid, entry->description);
        }
        grid_close(grid);
    } else {
        fputs("No event matches.\n", stream);
    }
    if (reasons.keys.count || catalog->warnings.count)
        fputc('\n', stream);
    for (uint32_t id = 0; id < reasons.keys.count; id++)
        paragraph_print(stream, GRID_TERMINAL, TONE_PLAIN, "[%u] %s", id + 1,
                        intern_text(&reasons, id));
    ARRAY_EACH (warning, &catalog->warnings)
        paragraph_print(stream, GRID_TERMINAL, TONE_WARNING, "warning: %s", *warning);
    intern_free(&reasons);
}

static json_t *entry_to_json(const struct catalog_entry *entry)
{
    const struct metric_info *info = &entry->info;
    json_t *object = json_object();
    json_put_text(object, "name", info->key);
    json_put_text(object, "kind", entry->kind);
    json_put_text(object, "status", status_name(info));
    json_put_text(object, "reason", info->reason);
    if (info->status == METRIC_COUNTED) {
        json_put_text(object, "unit", info->unit);
        json_put_text(object, "source", info->source);
        json_put(object, "user_only", json_boolean(info->user_only));
    }
    json_put_text(object, "description", entry->description);
    return object;
}

static void document_write(FILE *stream, const void *data)
{
    const struct catalog *catalog = data;
    json_t *document = json_object(), *events = json_array(), *warnings = json_array();
    ARRAY_EACH (entry, &catalog->entries)
        json_push(events, entry_to_json(entry));
    ARRAY_EACH (warning, &catalog->warnings)
        json_push(warnings, json_text(*warning));
    json_put(document, "events", events);
    json_put(document, "warnings", warnings);
    json_write(stream, document);
}

static void names_write(FILE *stream, const void *data)
{
    const struct catalog *catalog = data;
    ARRAY_EACH (entry, &catalog->entries) {
        escape_terminal(stream, entry->info.key);
        fputc('\n', stream);
    }
}

const struct format event_catalog_formats[] = {
    {"table", table_write}, {"json", document_write}, {"names", names_write}, {0}};
