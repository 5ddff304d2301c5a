/* JUnit XML: a suite for each benchmark, and in it a case for each metric, which is skipped if it
 * has no value. A result makes no claim that could fail, except that it is complete. */
#include "writers/result/formats.h"
#include "writers/result/wording.h"
#include "writers/text/escape.h"

static void attribute_print(FILE *stream, const char *name, const char *value)
{
    fprintf(stream, " %s=\"", name);
    escape_html(stream, value);
    putc('"', stream);
}

static void suite_open(FILE *stream, const char *name, size_t tests, size_t failures,
                       size_t skipped)
{
    fputs("  <testsuite", stream);
    attribute_print(stream, "name", name);
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\">\n", tests,
            failures, skipped);
}

/* The outcome is "skipped", "failure", or "system-out" for a case that passed. */
static void case_print(FILE *stream, const char *suite, const char *name, const char *outcome,
                       const char *message, bool passed)
{
    fputs("    <testcase", stream);
    attribute_print(stream, "classname", suite);
    attribute_print(stream, "name", name);
    fprintf(stream, "><%s", outcome);
    if (!passed)
        attribute_print(stream, "message", message);
    putc('>', stream);
    escape_html(stream, message);
    fprintf(stream, "</%s></testcase>\n", outcome);
}

static void metric_print(FILE *stream, const char *title, const struct metric *metric)
{
    const struct metric_info *info = &metric->info;
    if (!isfinite(metric->per_op)) {
        const char *reason = metric_has_value(metric) ? "there were no operations" : info->reason;
        case_print(stream, title, info->key, "skipped", reason ? reason : "", false);
        return;
    }
    struct figure margin = describe_margin(metric);
    char *value = xasprintf("%s %s/op%s%s, %s%s", figure_exact(metric->per_op).text, info->unit,
                            *margin.text ? " " : "", margin.text, metric_status_names[info->status],
                            info->user_only ? ", user mode only" : "");
    case_print(stream, title, info->key, "system-out", value, true);
    free(value);
}

static void benchmark_print(FILE *stream, const struct benchmark *benchmark)
{
    size_t skipped = 0;
    ARRAY_EACH (metric, &benchmark->metrics)
        skipped += !isfinite(metric->per_op);
    char *title = benchmark_title(benchmark);
    suite_open(stream, title, benchmark->metrics.count, 0, skipped);
    ARRAY_EACH (metric, &benchmark->metrics)
        metric_print(stream, title, metric);
    fputs("  </testsuite>\n", stream);
    free(title);
}

void result_junit_write(FILE *stream, const void *data)
{
    const struct result *result = data;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"perfwrap\">\n", stream);
    ARRAY_EACH (each, &result->benchmarks)
        benchmark_print(stream, *each);

    char *failure = describe_failure(result), *warnings = string_list_join(&result->warnings, "; ");
    suite_open(stream, "perfwrap", 1, failure != NULL, 0);
    case_print(stream, "perfwrap", "complete", failure ? "failure" : "system-out",
               failure ? failure : warnings, !failure);
    fputs("  </testsuite>\n</testsuites>\n", stream);
    free(warnings);
    free(failure);
}
