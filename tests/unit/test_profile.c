#include "model/sampling/hot_table.h"
#include "model/sampling/sampled_event.h"
#include "model/sampling/thread_states.h"
#include "unit.h"

#include <stdio.h>
#include <string.h>

/* One sample of leaf number `leaf`, called by caller number `caller`. */
static void sample_add(struct profile *profile, int leaf, int caller, uint64_t weight)
{
    char names[2][32];
    snprintf(names[0], sizeof names[0], "leaf%d", leaf);
    snprintf(names[1], sizeof names[1], "caller%d", caller);
    const struct frame frames[] = {{"/a", names[0], 0x10, 0}, {"/a", names[1], weight, weight}};
    profile_add(profile, "main", 1, frames, 2, (struct sample_sum){1, weight});
}

static uint64_t symbol_weight(const struct profile *profile, const char *symbol)
{
    struct hot_table table = {.grouping = {{HOT_SYM}, 1}, .now.profile = profile};
    hot_table_build(&table);
    uint64_t weight = 0;
    ARRAY_EACH (row, &table.rows)
        weight += strcmp(row->values[0], symbol) == 0 ? row->sampled.weight : 0;
    hot_table_free(&table);
    return weight;
}

TEST(return_addresses_do_not_part_stacks)
{
    struct profile *profile = profile_create("cycles");
    sample_add(profile, 0, 0, 3);
    sample_add(profile, 0, 0, 4);
    CU_ASSERT_EQUAL(profile->sums.count, 1);
    CU_ASSERT_EQUAL(symbol_weight(profile, "leaf0"), 7);
    profile_free(profile);
}

TEST(a_full_profile_loses_callers_first_and_never_weight)
{
    struct profile *profile = profile_create("cycles");
    profile->stack_limit = 4;
    for (int caller = 0; caller < 1000; caller++)
        sample_add(profile, 0, caller, 1);
    CU_ASSERT_EQUAL(symbol_weight(profile, "leaf0"), 1000);
    for (int leaf = 1; leaf <= 1000; leaf++)
        sample_add(profile, leaf, 0, 1);
    CU_ASSERT_EQUAL(symbol_weight(profile, NAME_OTHER), 997);
    CU_ASSERT_EQUAL(profile->total.weight, 2000);
    CU_ASSERT_EQUAL(profile->sums.count, 9);
    CU_ASSERT(profile->names.keys.count < 16 && profile->frames.keys.count < 16);
    profile_free(profile);
}

TEST(coarsening_keeps_the_heaviest_and_ends)
{
    struct profile *profile = profile_create("cycles");
    profile->lost = 5;
    for (int leaf = 1; leaf <= 100; leaf++)
        sample_add(profile, leaf, 0, (uint64_t)leaf);
    int rounds = 0;
    while (rounds < 10 && profile_coarsen(profile))
        if (++rounds == 1)
            CU_ASSERT_EQUAL(symbol_weight(profile, "leaf100"), 100);
    CU_ASSERT(rounds > 1 && rounds < 10);
    CU_ASSERT_EQUAL(profile->total.weight, 5050);
    CU_ASSERT_EQUAL(profile->lost, 5);
    profile_free(profile);
}

TEST(only_profiles_of_one_event_merge)
{
    struct profile *sum = NULL, *run = profile_create("cycles");
    sample_add(run, 0, 0, 3);
    run->lost = 2;
    CU_ASSERT(profile_merge(&sum, run));
    xreplace(&run->event, "cpu-cycles");
    run->user_only = true;
    CU_ASSERT(profile_merge(&sum, run));
    xreplace(&run->event, "instructions");
    CU_ASSERT(!profile_merge(&sum, run));
    CU_ASSERT(symbol_weight(sum, "leaf0") == 6 && sum->lost == 4 && sum->user_only);
    profile_free(sum);
    profile_free(run);
}

TEST(sampling_terms_are_not_part_of_an_event)
{
    CU_ASSERT_EQUAL(sampled_event_match("cpu-cycles/period=9,time=0/", "cycles"), MATCH_CANONICAL);
    CU_ASSERT_EQUAL(sampled_event_match("cycles/freq=9/u", "cycles"), MATCH_BUT_MODIFIERS);
    CU_ASSERT_EQUAL(sampled_event_match("cpu/period=9,event=1/", "cpu/period=9,event=2/"),
                    MATCH_NONE);
    CU_ASSERT_EQUAL(sampled_event_match("cpu_core/cycles/", "cpu_atom/cycles/"), MATCH_NONE);
    CU_ASSERT_EQUAL(sampled_event_match("cycles/period=9", "cycles"), MATCH_NONE);
}

TEST(threads_past_the_limit_are_summed_and_set_no_span)
{
    struct thread_states *run = thread_states_create(), *sum = NULL;
    run->limit = 2;
    for (int tid = 1; tid <= 10; tid++) {
        struct thread_times *thread = thread_states_get(run, tid, "worker");
        thread_times_add(thread, THREAD_RUNNING, 100);
        thread_times_add_runs(thread, (uint32_t)(10 - tid) % 3, 1);
    }
    thread_states_merge(&sum, run);
    thread_states_merge(&sum, run);
    const struct thread_times *other = thread_states_other(sum);
    CU_ASSERT_EQUAL(sum->threads.count, 3);
    CU_ASSERT_EQUAL(other->state_ns[THREAD_RUNNING], 1600);
    CU_ASSERT_EQUAL(thread_states_longest_ns(sum), 200);
    CU_ASSERT_EQUAL(other->cpus.count, 3);
    ARRAY_EACH (cpu, &other->cpus)
        CU_ASSERT(cpu->cpu == cpu - other->cpus.items && cpu->runs == (cpu->cpu == 2 ? 4 : 6));
    thread_states_free(run);
    thread_states_free(sum);
}
