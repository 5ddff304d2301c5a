#include "analysis/coarsen.h"

#include "model/sampling/profile.h"
#include "model/window_values.h"

static bool timeline_coarsen(struct timeline *timeline)
{
    size_t before = timeline->points.count + timeline->spans.count;
    timeline_halve_points(timeline);
    timeline_halve_spans(timeline);
    return timeline->points.count + timeline->spans.count < before;
}

static bool benchmark_coarsen(struct benchmark *benchmark)
{
    bool changed = benchmark->hot && profile_coarsen(benchmark->hot);
    for (size_t run = 0; run < benchmark->runs.count; run++) {
        changed |= benchmark->runs.items[run].window_count > 1;
        window_values_halve(benchmark, run);
    }
    return changed;
}

bool coarsen_result(struct result *result)
{
    bool changed = false;
    ARRAY_EACH (run, &result->runs)
        changed |= timeline_coarsen(&run->timeline);
    ARRAY_EACH (benchmark, &result->benchmarks)
        changed |= benchmark_coarsen(*benchmark);
    return changed;
}
