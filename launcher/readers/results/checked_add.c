#include "readers/results/checked_add.h"

#include "base/text.h"
#include "model/event_name.h"
#include "model/limits.h"

#include <string.h>

enum {
    PARAMS_MAX = 256,
    /* A name grows in a result: a byte that is not UTF-8 takes three, and merging adds a suffix. */
    STORED_NAME_MAX_BYTES = 4 * NAME_MAX_BYTES,
};

static int name_check(const char *name, struct error *error)
{
    if (strlen(name) <= STORED_NAME_MAX_BYTES)
        return 0;
    return error_set(error, "the name '%.40s...' is longer than the limit of %d bytes", name,
                     STORED_NAME_MAX_BYTES);
}

struct benchmark *checked_add_benchmark(struct result *result, const char *name,
                                        const pair_list *params, struct error *error)
{
    if (name_check(name, error) < 0)
        return NULL;
    if (params && params->count > PARAMS_MAX) {
        error_format(error, "more than the limit of %d parameters", PARAMS_MAX);
        return NULL;
    }
    struct benchmark *benchmark = result_get_benchmark(result, name, params);
    if (!benchmark)
        error_format(error, "more than the limit of %d benchmarks", BENCHMARKS_MAX);
    return benchmark;
}

static bool metric_is_event(const char *key)
{
    return strcmp(key, METRIC_TIME) != 0 && strcmp(key, METRIC_OTHER_THREADS) != 0;
}

struct metric *checked_add_metric(struct benchmark *benchmark, struct metric_info info,
                                  struct error *error)
{
    size_t events = metric_is_event(info.key);
    if (benchmark->metrics.count >= EVENTS_MAX)
        ARRAY_EACH (metric, &benchmark->metrics)
            events += metric_is_event(metric->info.key);
    if (events > EVENTS_MAX) {
        error_format(error, "more than the limit of %d events", EVENTS_MAX);
        return NULL;
    }
    if (name_check(info.key, error) < 0)
        return NULL;
    /* An earlier release may have stored a spelling that it did not know for an alias. */
    char *canonical = event_name_canonical(info.event ? info.event : info.key);
    info.user_only |= !info.event && text_ends_with(canonical, ":u");
    info.event = canonical;
    struct metric *metric = benchmark_add_metric(benchmark, &info);
    free(canonical);
    return metric;
}

struct benchmark_run *checked_add_run(struct result *result, struct benchmark *benchmark,
                                      size_t window_count)
{
    if (result->runs.count <= benchmark->runs.count)
        result_add_run(result);
    return benchmark_add_run(benchmark, benchmark->runs.count, window_count);
}

double time_unit_ns(const char *unit)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1},  {"us", 1e3},   {"\xC2\xB5s", 1e3}, {"ms", 1e6},
                 {"s", 1e9}, {"min", 60e9}, {"hr", 3600e9},     {"day", 86400e9}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (text_equal(unit, units[i].name))
            return units[i].ns;
    return 0;
}
