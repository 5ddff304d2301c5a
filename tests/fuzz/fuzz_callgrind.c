/* Callgrind's files, through to every writer. A NUL divides the input into a base and a new side.
 */
#include "fuzz.h"
#include "model/sampling/base_alignment.h"

#include <string.h>

static void sides_align(const struct benchmark *base, const struct benchmark *now)
{
    if (!base->hot || !now->hot)
        return;
    struct hot_side sides[] = {hot_side_of(base), hot_side_of(now)};
    struct profile *aligned = base_align(&sides[0], &sides[1]);
    FUZZ_CHECK(aligned->total.weight == base->hot->total.weight);
    profile_free(aligned);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *divide = memchr(data, 0, size), *second = divide ? divide + 1 : data;
    struct window_rules rules = WINDOW_RULES_DEFAULT;
    rules.ops = size % 3 == 0 ? 10 : 0;
    struct result base, now;
    result_init(&base);
    result_init(&now);
    if (fuzz_load(data, divide ? (size_t)(divide - data) : size, &rules, &base) &&
        fuzz_load(second, (size_t)(data + size - second), &rules, &now)) {
        fuzz_result_use(&now);
        if (base.benchmarks.count && now.benchmarks.count)
            sides_align(base.benchmarks.items[0], now.benchmarks.items[0]);
    }
    result_free(&base);
    result_free(&now);
    return 0;
}
