#include "capture/channels.h"
#include "capture/counters/counters.h"
#include "control_page.h"
#include "fake_machine.h"
#include "unit.h"

struct made_up_read {
    uint64_t value, enabled_ns, running_ns;
};

/* Lays the plan's one event out on the targets, gives each slot its read in turn, and adds up. */
static struct count reads_fold(const int *tids, size_t tid_count, id_list cpus,
                               const struct made_up_read *reads, size_t read_count)
{
    struct counters counters = {.plan = &fake.plan,
                                .target = &(struct capture_target){.cpus = &cpus}};
    struct read_layout layout = {0};
    for (size_t i = 0; i < tid_count; i++)
        counters_lay_out(&counters, &layout, tids[i], ~0U);
    read_layout_seal(&layout, fake.plan.events.count);
    CU_ASSERT_EQUAL(layout.slots.count, read_count);
    uint64_t *words = xcalloc(layout.words, sizeof *words);
    for (size_t i = 0; i < layout.slots.count && i < read_count; i++) {
        uint64_t *read = words + layout.slots.items[i].offset;
        read[GROUP_ENABLED] = reads[i].enabled_ns;
        read[GROUP_RUNNING] = reads[i].running_ns;
        read[GROUP_VALUES] = reads[i].value;
    }
    struct count count = {0};
    read_layout_fold(&layout, words, &count);
    free(words);
    read_layout_free(&layout);
    return count;
}

static bool count_is(struct count count, uint64_t value, uint64_t enabled_ns, uint64_t running_ns)
{
    return count.value == value && count.enabled_ns == enabled_ns && count.running_ns == running_ns;
}

TEST(core_types_take_turns_and_threads_add_up)
{
    static const enum fake_model hybrids[] = {FAKE_INTEL_HYBRID, FAKE_ARM_BIG_LITTLE};
    /* For each thread: the software group, then one group for each core type. */
    static const struct made_up_read reads[] = {{0, 100, 100}, {900, 100, 75}, {50, 100, 25},
                                                {0, 40, 40},   {0, 40, 0},     {7, 40, 20}};
    for (size_t i = 0; i < COUNT_OF(hybrids); i++) {
        fake_create(hybrids[i]);
        CU_ASSERT(fake_plan("cycles") == 0);
        CU_ASSERT(count_is(reads_fold((int[]){10}, 1, (id_list){0}, reads, 3), 950, 100, 100));
        CU_ASSERT(count_is(reads_fold((int[]){10, 11}, 2, (id_list){0}, reads, 6), 957, 140, 120));
        fake_destroy();
    }
}

TEST(cpus_add_up_and_time_elsewhere_is_not_made_up_for)
{
    static const struct made_up_read reads[] = {
        {0, 100, 30}, {0, 100, 20}, {6, 100, 15}, {4, 100, 20}};
    id_list cpus = {(int[]){0, 1}, 2};
    fake_create(FAKE_AMD);
    CU_ASSERT(fake_plan("cycles") == 0);
    CU_ASSERT(count_is(reads_fold((int[]){10}, 1, cpus, reads, 4), 10, 50, 35));
    CU_ASSERT(count_is(reads_fold((int[]){-1}, 1, cpus, reads, 4), 10, 200, 35));
    fake_destroy();
}
