/* How large a result's JSON is. Writing it only to find out doubles the time that it takes, so that
 * is done only when an estimate comes within a factor of the limit. */
#include "writers/result/formats.h"

#include <string.h>

enum { NUMBER_BYTES = 24, OBJECT_BYTES = 1024, ESTIMATE_FACTOR = 8 };

/* SIZE_MAX where there are profiles. */
static size_t size_estimate(const struct result *result)
{
    size_t bytes = OBJECT_BYTES * (1 + result->runs.count + result->warnings.count);
    ARRAY_EACH (run, &result->runs) {
        bytes += run->timeline.points.count * (run->timeline.events.count + 2) * NUMBER_BYTES;
        ARRAY_EACH (span, &run->timeline.spans)
            bytes += (size_t)4 * NUMBER_BYTES + (span->benchmark ? strlen(span->benchmark) : 0);
    }
    ARRAY_EACH (each, &result->benchmarks) {
        const struct benchmark *benchmark = *each;
        if (benchmark->hot || benchmark->threads)
            return SIZE_MAX;
        bytes += OBJECT_BYTES * (1 + benchmark->metrics.count + benchmark->params.count);
        ARRAY_EACH (run, &benchmark->runs)
            bytes += (run->window_count + 1) * (benchmark->metrics.count + 1) * NUMBER_BYTES;
        ARRAY_EACH (metric, &benchmark->metrics)
            bytes += metric->rows.count * 2 * NUMBER_BYTES;
    }
    return bytes;
}

static ssize_t bytes_count(void *total, const char *bytes, size_t size)
{
    (void)bytes;
    *(size_t *)total += size;
    return (ssize_t)size;
}

bool result_json_fits(const struct result *result, size_t limit_bytes)
{
    if (size_estimate(result) <= limit_bytes / ESTIMATE_FACTOR)
        return true;
    size_t bytes = 0;
    FILE *counter = fopencookie(&bytes, "w", (cookie_io_functions_t){.write = bytes_count});
    if (!counter)
        alloc_failed();
    result_json_write(counter, result);
    fclose(counter);
    return bytes <= limit_bytes;
}
