#include "analysis/compare/looks.h"

#include "analysis/compare/change_test.h"

#include <sys/param.h>

enum { FIRST_RUNS_DEFAULT = 5 };

struct looks looks_start(uint64_t first_runs)
{
    return (struct looks){.due_runs =
                              first_runs ? MAX(first_runs, TEST_RUNS_MIN) : FIRST_RUNS_DEFAULT};
}

/* The shares 1/2, 1/6, 1/12 and so on add up to 1. Looks come ever more rarely, so that the shares
 * stay large. */
double looks_take(struct looks *looks, uint64_t runs)
{
    if (runs < looks->due_runs)
        return 0;
    looks->due_runs = runs + (runs + 1) / 2;
    double taken = ++looks->taken;
    return (1 - LAST_LOOK_SHARE) / (taken * (taken + 1));
}
