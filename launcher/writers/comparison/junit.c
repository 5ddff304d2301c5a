/* A test case for each gating row, and one with an error for whatever kept the gate undecided. */
#include "writers/comparison/formats.h"
#include "writers/comparison/view.h"
#include "writers/text/escape.h"

static bool row_skipped(const struct comparison *comparison, const struct comparison_row *row)
{
    return row->gating && !comparison_row_fails(comparison, row) &&
           (row->verdict == VERDICT_MISSING || row->verdict == VERDICT_INCONCLUSIVE);
}

/* The outcome is an element's name, or NULL for a case that passed. */
static void case_write(FILE *stream, const char *group, const char *name, const char *outcome,
                       const char *message)
{
    fputs("    <testcase classname=\"", stream);
    escape_html(stream, group);
    fputs("\" name=\"", stream);
    escape_html(stream, name);
    fprintf(stream, "\">\n      <%s", outcome ? outcome : "system-out");
    if (outcome) {
        fputs(" message=\"", stream);
        escape_html(stream, message);
        fputc('"', stream);
    }
    fputc('>', stream);
    escape_html(stream, message);
    fprintf(stream, "</%s>\n    </testcase>\n", outcome ? outcome : "system-out");
}

static void row_write(FILE *stream, const struct comparison *comparison,
                      const struct comparison_row *row)
{
    char *message = xasprintf("%s: %s (%s), base %s, new %s%s%s", verdict_names[row->verdict],
                              view_change(row).text, view_interval(row).text,
                              view_value(row, SIDE_BASE).text, view_value(row, SIDE_NEW).text,
                              row->note ? "; " : "", row->note ? row->note : "");
    const char *outcome = comparison_row_fails(comparison, row) ? "failure"
                          : row_skipped(comparison, row)        ? "skipped"
                                                                : NULL;
    case_write(stream, row->benchmark, row->metric, outcome, message);
    free(message);
}

void comparison_write_junit(FILE *stream, const void *data)
{
    const struct comparison *comparison = data;
    size_t errors = comparison->errors.count, tests = errors, failures = 0, skipped = 0;
    ARRAY_EACH (row, &comparison->rows) {
        tests += row->gating;
        failures += comparison_row_fails(comparison, row);
        skipped += row_skipped(comparison, row);
    }
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<testsuites tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n"
            "  <testsuite name=\"perfwrap compare\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
            "skipped=\"%zu\">\n",
            tests, failures, errors, tests, failures, errors, skipped);
    for (size_t i = 0; i < errors; i++) {
        char *name = xasprintf("error %zu", i + 1);
        case_write(stream, "perfwrap compare", name, "error", comparison->errors.items[i]);
        free(name);
    }
    ARRAY_EACH (row, &comparison->rows)
        if (row->gating)
            row_write(stream, comparison, row);
    if (comparison->warnings.count) {
        fputs("    <system-err>", stream);
        ARRAY_EACH (warning, &comparison->warnings) {
            escape_html(stream, *warning);
            fputc('\n', stream);
        }
        fputs("</system-err>\n", stream);
    }
    fputs("  </testsuite>\n</testsuites>\n", stream);
}
