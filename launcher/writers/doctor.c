#include "writers/doctor.h"

#include "model/doctor.h"
#include "writers/text/escape.h"
#include "writers/text/grid.h"
#include "writers/text/json_value.h"

static void topic_write(FILE *stream, const struct doctor_report *report, enum check_topic topic)
{
    static const enum tone tones[] = {[CHECK_OK] = TONE_GOOD,
                                      [CHECK_WARNING] = TONE_WARNING,
                                      [CHECK_PROBLEM] = TONE_BAD,
                                      [CHECK_UNKNOWN] = TONE_MUTED};
    const struct grid_column columns[] = {
        {check_topic_names[topic]}, {"status"}, {"finding", .wraps = true}};
    struct grid *grid = grid_open(stream, GRID_TERMINAL, columns, COUNT_OF(columns));
    ARRAY_EACH (check, &report->checks) {
        if (check->topic != topic)
            continue;
        grid_text(grid, check->name);
        grid_text(grid, check_status_names[check->status]);
        grid_tone(grid, tones[check->status]);
        grid_text(grid, check->finding);
    }
    grid_close(grid);
}

static void table_write(FILE *stream, const void *data)
{
    const struct doctor_report *report = data;
    topic_write(stream, report, TOPIC_COUNTING);
    fputc('\n', stream);
    topic_write(stream, report, TOPIC_NOISE);
    bool first = true;
    ARRAY_EACH (check, &report->checks) {
        if (!check->remedy)
            continue;
        /* Never wrapped, so that a command can be copied whole. */
        fprintf(stream, "%s  %s: ", first ? "\nRemedies:\n" : "", check->name);
        escape_terminal(stream, check->remedy);
        fputc('\n', stream);
        first = false;
    }
}

static void document_write(FILE *stream, const void *data)
{
    const struct doctor_report *report = data;
    json_t *document = json_object(), *checks = json_array();
    ARRAY_EACH (check, &report->checks) {
        json_t *object = json_object();
        json_put_text(object, "name", check->name);
        json_put_text(object, "topic", check_topic_names[check->topic]);
        json_put_text(object, "status", check_status_names[check->status]);
        json_put_figure(object, "value", check->value);
        json_put_text(object, "finding", check->finding);
        json_put_text(object, "remedy", check->remedy);
        json_push(checks, object);
    }
    json_put(document, "checks", checks);
    json_write(stream, document);
}

const struct format doctor_formats[] = {{"table", table_write}, {"json", document_write}, {0}};
