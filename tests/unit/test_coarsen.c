#include "analysis/coarsen.h"
#include "analysis/summary.h"
#include "base/memory_text.h"
#include "model/window_values.h"
#include "result_builder.h"
#include "unit.h"
#include "writers/result/formats.h"

TEST(whole_counts_come_back_exact_from_samples_however_coarse)
{
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = round;
        struct result result;
        result_init(&result);
        struct benchmark *benchmark = built_benchmark(&result, "b", 1, round, 1);
        struct metric_run *run = built_metric(benchmark, "faults", (double[]){0})->runs.items;
        struct benchmark_run *windows = benchmark->runs.items;
        for (size_t i = 0; i < round; i++) {
            double count = floor(unit_random(&seed) * 1e10);
            windows->window_ops[i] = 1 + floor(unit_random(&seed) * 1e6);
            run->samples[i] = count / windows->window_ops[i];
            run->total += count;
        }
        double ops = benchmark_run_ops(windows);
        do {
            CU_ASSERT(window_values_total(windows, run->samples) == run->total);
            CU_ASSERT(benchmark_run_ops(windows) == ops);
        } while (coarsen_result(&result));
        CU_ASSERT_EQUAL(windows->window_count, 1);
        result_free(&result);
    }
}

TEST(a_window_joined_with_an_unmeasured_one_is_unmeasured)
{
    struct result result;
    result_init(&result);
    struct benchmark *benchmark = built_benchmark(&result, "b", 1, 4, 10);
    double *samples = built_metric(benchmark, "faults", (double[]){80})->runs.items[0].samples;
    samples[0] = samples[2] = NAN;
    benchmark->runs.items[0].window_ops[2] = 0;
    window_values_halve(benchmark, 0);
    CU_ASSERT(isnan(samples[0]));
    ASSERT_NEAR(samples[1], 2);
    result_free(&result);
}

static size_t json_size(const struct result *result)
{
    struct memory_text json;
    result_json_write(memory_text_open(&json), result);
    free(memory_text_close(&json));
    return json.size;
}

TEST(the_size_of_the_json_is_judged_to_the_byte)
{
    struct result result;
    result_init(&result);
    struct benchmark *benchmark = built_benchmark(&result, "\x01\x02\xff", 3, 255, 1e15 + 1);
    built_metric(benchmark, "faults", (double[]){1, 2, 4});
    summary_compute(&result);
    size_t before = SIZE_MAX;
    do {
        size_t size = json_size(&result);
        CU_ASSERT(size < before);
        CU_ASSERT(result_json_fits(&result, size) && !result_json_fits(&result, size - 1));
        before = size;
    } while (coarsen_result(&result));
    result_free(&result);
}
