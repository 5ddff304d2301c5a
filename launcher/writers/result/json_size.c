/* How large a result's JSON is. Writing it only to find out would double the time that every result
 * takes, so a generous bound comes first. */
#include "writers/result/formats.h"

#include <string.h>

enum { NUMBER_BYTES = 32, OBJECT_BYTES = 1024, ESCAPE_BYTES = 6 };

static size_t text_bound(const char *text)
{
    return NUMBER_BYTES + (text ? ESCAPE_BYTES * strlen(text) : 0);
}

static size_t strings_bound(const string_list *strings)
{
    size_t bytes = 0;
    ARRAY_EACH (text, strings)
        bytes += text_bound(*text);
    return bytes;
}

static size_t pairs_bound(const pair_list *pairs)
{
    size_t bytes = 0;
    ARRAY_EACH (pair, pairs)
        bytes += text_bound(pair->key) + text_bound(pair->value);
    return bytes;
}

static size_t run_bound(const struct timeline *timeline)
{
    size_t bytes = OBJECT_BYTES + strings_bound(&timeline->events) +
                   timeline->points.count * (timeline->events.count + 2) * NUMBER_BYTES;
    ARRAY_EACH (span, &timeline->spans)
        bytes += 4 * NUMBER_BYTES + text_bound(span->benchmark);
    return bytes;
}

static size_t benchmark_bound(const struct benchmark *benchmark)
{
    size_t windows_bytes = 0;
    ARRAY_EACH (run, &benchmark->runs)
        windows_bytes += (run->window_count + 2) * NUMBER_BYTES;
    size_t bytes = OBJECT_BYTES + text_bound(benchmark->name) + pairs_bound(&benchmark->params) +
                   windows_bytes;
    ARRAY_EACH (metric, &benchmark->metrics) {
        const struct metric_info *info = &metric->info;
        bytes += OBJECT_BYTES + windows_bytes + text_bound(info->key) + text_bound(info->reason) +
                 2 * text_bound(info->event) + text_bound(info->unit) + text_bound(info->source);
        ARRAY_EACH (row, &metric->rows)
            bytes += NUMBER_BYTES + text_bound(row->name);
    }
    return bytes;
}

static bool surely_fits(const struct result *result, size_t limit_bytes)
{
    const struct host *host = &result->host;
    size_t bytes = OBJECT_BYTES + strings_bound(&result->command) + pairs_bound(&result->labels) +
                   strings_bound(&result->warnings) + text_bound(result->started) +
                   text_bound(host->name) + text_bound(host->cpu) + text_bound(host->kernel) +
                   text_bound(host->arch);
    ARRAY_EACH (run, &result->runs)
        bytes += run_bound(&run->timeline);
    ARRAY_EACH (benchmark, &result->benchmarks) {
        if ((*benchmark)->hot || (*benchmark)->threads)
            return false;
        bytes += benchmark_bound(*benchmark);
    }
    return bytes <= limit_bytes;
}

static ssize_t bytes_count(void *total, const char *bytes, size_t size)
{
    (void)bytes;
    *(size_t *)total += size;
    return (ssize_t)size;
}

bool result_json_fits(const struct result *result, size_t limit_bytes)
{
    if (surely_fits(result, limit_bytes))
        return true;
    size_t bytes = 0;
    FILE *counter = fopencookie(&bytes, "w", (cookie_io_functions_t){.write = bytes_count});
    if (!counter)
        alloc_failed();
    result_json_write(counter, result);
    fclose(counter);
    return bytes <= limit_bytes;
}
