#include "base/array.h"
#include "model/builtin_event.h"
#include "model/event_name.h"
#include "model/metric_traits.h"
#include "model/ratios.h"
#include "unit.h"

TEST(spellings_of_one_event_agree)
{
    static const char *const cases[][2] = {
        {"cpu-cycles", "cycles"},
        {"cpu-cycles:ku", "cycles"},
        {"cycles:Gu", "cycles:G:u"},
        {"cycles:h", "cycles:h"},
        {"faults:u", "page-faults:u"},
        {"l1d-load-misses", "L1-dcache-load-misses"},
        {"Data-TLB-write-miss:u", "dTLB-store-misses:u"},
        {"INSTRUCTIONS", "instructions"},
        {"l1d-load-miss-ratio:u", "L1-dcache-load-miss-ratio:u"},
        {"branch-miss-ratio", "branch-miss-ratio"},
        {"own-miss-ratio", "own-miss-ratio"},
        {"node", "node"},
        {"r00c0", "r00c0"},
        {"cpu-clock:uhH", "cpu-clock:u"},
        {"cpu_core/cycles/u", "cpu_core/cycles/:u"},
        {"cpu_core/cycles:u/", "cpu_core/cycles/:u"},
        {"cpu/event=0x3c,umask=0/", "cpu/event=0x3c,umask=0/"},
        {"syscalls:sys_enter_getppid", "syscalls:sys_enter_getppid"},
        {"entry/keep/", "entry/keep/"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *canonical = event_name_canonical(cases[i][0]);
        char *again = event_name_canonical(canonical);
        CU_ASSERT_STRING_EQUAL(canonical, cases[i][1]);
        CU_ASSERT_STRING_EQUAL(again, canonical);
        free(again);
        free(canonical);
    }
}

TEST(loose_spellings_do_not_tell_an_event_from_other_words)
{
    static const char *const common[] = {"cs:u", "idle-cycles-backend", "llc-load-misses",
                                         "duration_time"};
    static const char *const others[] = {"l2-misses",   "l1d-misses",       "node-loads",
                                         "branch-miss", "alignment-faults", "time"};
    for (size_t i = 0; i < COUNT_OF(common); i++)
        CU_ASSERT_TRUE(event_name_is_common(common[i]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        CU_ASSERT_FALSE(event_name_is_common(others[i]));
}

TEST(misses_know_their_accesses)
{
    static const char *const cases[][3] = {
        {"branch-misses", "branches", "branch-miss-ratio"},
        {"cache-misses:u", "cache-references:u", "cache-miss-ratio:u"},
        {"LLC-load-misses", "LLC-loads", "LLC-load-miss-ratio"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct ratio_rule *rule = ratio_rule_find(cases[i][2]);
        char *ratio, *accesses;
        REQUIRE(rule && ratio_rule_apply(rule, cases[i][0], &ratio, &accesses));
        CU_ASSERT_STRING_EQUAL(accesses, cases[i][1]);
        CU_ASSERT_STRING_EQUAL(ratio, cases[i][2]);
        CU_ASSERT_TRUE(ratio_divides(cases[i][0], cases[i][1]));
        CU_ASSERT_FALSE(ratio_divides(cases[i][1], cases[i][0]));
        free(accesses);
        free(ratio);
    }
    CU_ASSERT_FALSE(ratio_divides("instructions:u", "cycles"));
    CU_ASSERT_PTR_NULL(ratio_rule_find("cycles"));
}

static void software_trait_check(void *context, const struct builtin *builtin)
{
    (void)context;
    CU_ASSERT_EQUAL(metric_traits(builtin->name).software, builtin->type == PERF_TYPE_SOFTWARE);
}

TEST(traits_go_by_the_whole_name_or_the_family)
{
    builtin_each(software_trait_check, NULL);
    CU_ASSERT_TRUE(metric_traits("task-clock:u").cpu_clock);
    CU_ASSERT_TRUE(metric_traits("syscalls:sys_enter_read").repeatable);
    CU_ASSERT_TRUE(metric_traits("entry/main/").function_calls);
    CU_ASSERT_FALSE(metric_traits("entry").function_calls);
    CU_ASSERT_FALSE(metric_traits("timer:hrtimer_start").wall_clock);
    CU_ASSERT_FALSE(metric_traits("instructions-lost").repeatable);
    CU_ASSERT_FALSE(metric_traits("").wall_clock);
}
