#include "analysis/compare/verdict.h"

#include <math.h>

enum { TEST_RUNS_MIN = 3, ADVISED_RUNS_MAX = 1000 };

/* Values pass through decimal text and through division by their operations. What differs by less
 * than this share is equal, so that 102 against 100 does not exceed a threshold of 2%. */
static const double ROUNDING = 1e-13;

double verdict_change(double base, double new)
{
    if (base == 0)
        return NAN;
    return base > 0 ? new / base - 1 : 1 - new / base;
}

static double row_difference(const struct comparison_row *row)
{
    return row->sides[SIDE_NEW].mean - row->sides[SIDE_BASE].mean;
}

/* The greatest difference that does not matter, in the metric's unit. */
static double row_allowance(const struct comparison_row *row)
{
    return (row->threshold + ROUNDING) * fabs(row->sides[SIDE_BASE].mean);
}

static enum verdict row_direction(const struct comparison_row *row)
{
    return (row_difference(row) > 0) == row->higher_is_better ? VERDICT_IMPROVED
                                                              : VERDICT_REGRESSED;
}

static bool moments_constant(const struct moments *moments)
{
    return sqrt(moments_variance(moments)) <= ROUNDING * fabs(moments->mean);
}

static void row_judge_exact(struct comparison_row *row)
{
    row->basis = BASIS_EXACT;
    row->ci[0] = row->ci[1] = row->change;
    bool matters = fabs(row_difference(row)) > row_allowance(row);
    row->verdict = matters ? row_direction(row) : VERDICT_UNCHANGED;
}

static void row_judge_few(struct comparison_row *row, const struct evidence *evidence)
{
    if (!evidence->repeatable) {
        row->note = xasprintf("not judged: needs %d runs a side or more", TEST_RUNS_MIN);
        return;
    }
    double distance = fabs(row_difference(row));
    bool matters = distance > row_allowance(row);
    bool wobbles = matters && distance <= evidence->wobble * (1 + 1e-9);
    if (wobbles && evidence->wobble_unsure) {
        row->note = xasprintf("not judged: needs %d runs a side, since the file does not tell how "
                              "many faults a run had",
                              TEST_RUNS_MIN);
        return;
    }
    row->basis = BASIS_THRESHOLD;
    row->verdict = matters && !wobbles ? row_direction(row) : VERDICT_UNCHANGED;
    const char *caveat = evidence->estimated ? ", though its counts are estimates" : "";
    if (wobbles)
        row->note = xasprintf("judged by the threshold alone%s: within %d faults a run", caveat,
                              FAULT_WOBBLE);
    else
        row->note = xasprintf("judged by the threshold alone%s: fewer than %d runs a side", caveat,
                              TEST_RUNS_MIN);
}

/* A change beyond the threshold is settled once its interval leaves out 0, a smaller one once its
 * interval fits within the threshold. */
static char *row_advice(const struct comparison_row *row, const struct evidence *evidence,
                        double level)
{
    double distance = fabs(row_difference(row)), allowance = row_allowance(row);
    double room = distance > allowance ? distance : allowance - distance;
    const struct moments *base = &evidence->sides[SIDE_BASE], *new = &evidence->sides[SIDE_NEW];
    size_t runs = welch_count_needed(base, new, level, room, ADVISED_RUNS_MAX);
    char *remedy = runs ? xasprintf("about %zu runs a side", runs) : xstrdup("less noise");
    double reach = fmax(fabs(row->ci[0]), fabs(row->ci[1]));
    char *advice = isfinite(reach) ? xasprintf("to settle it: %s, or a threshold of %.1f%%", remedy,
                                               ceil(reach * 1000) / 10)
                                   : xasprintf("to settle it: %s", remedy);
    free(remedy);
    return advice;
}

/* The interval has the level that Holm's procedure held the row against, so that it leaves out 0
 * exactly when the test rejects. */
static void row_judge_tested(struct comparison_row *row, const struct evidence *evidence,
                             const struct holm_test *holm)
{
    struct welch test = welch_test(&evidence->sides[SIDE_BASE], &evidence->sides[SIDE_NEW]);
    double margin = welch_margin(&test, holm->level), distance = fabs(test.difference);
    double base = fabs(row->sides[SIDE_BASE].mean);
    row->basis = BASIS_TEST;
    row->p = holm->p;
    row->p_adjusted = holm->adjusted;
    if (base > 0) {
        row->ci[0] = row->change - margin / base;
        row->ci[1] = row->change + margin / base;
        row->confidence = 1 - holm->level;
    }
    if (holm->rejected && distance > row_allowance(row))
        row->verdict = row_direction(row);
    else if (distance + margin <= row_allowance(row))
        row->verdict = VERDICT_UNCHANGED;
    else
        row->note = row_advice(row, evidence, holm->level);
}

static void family_judge(struct comparison *comparison, const struct evidence *evidence,
                         size_t count, bool gating)
{
    ARRAY(struct holm_test) tests = {0};
    for (size_t i = 0; i < count; i++) {
        struct comparison_row *row = &comparison->rows.items[evidence[i].row];
        const struct moments *base = &evidence[i].sides[SIDE_BASE];
        const struct moments *new = &evidence[i].sides[SIDE_NEW];
        if (row->gating != gating)
            continue;
        row->verdict = VERDICT_INCONCLUSIVE;
        if (base->count < TEST_RUNS_MIN || new->count < TEST_RUNS_MIN) {
            row_judge_few(row, &evidence[i]);
            continue;
        }
        double p = welch_test(base, new).p;
        if (moments_constant(base) && moments_constant(new))
            row_judge_exact(row);
        else if (isnan(p))
            row->note = xstrdup("not judged: its values are too large for a test");
        else
            *array_push(&tests) = (struct holm_test){.p = p, .index = i};
    }
    holm_correct(tests.items, tests.count, comparison->alpha);
    ARRAY_EACH (test, &tests) {
        const struct evidence *tested = &evidence[test->index];
        row_judge_tested(&comparison->rows.items[tested->row], tested, test);
    }
    array_free(&tests);
}

void verdict_judge(struct comparison *comparison, const struct evidence *evidence, size_t count)
{
    family_judge(comparison, evidence, count, true);
    family_judge(comparison, evidence, count, false);
}
