#include "writers/comparison/view.h"

#include <math.h>

static const enum verdict reading_order[VERDICT_COUNT] = {
    VERDICT_REGRESSED, VERDICT_IMPROVED, VERDICT_MISSING, VERDICT_INCONCLUSIVE, VERDICT_UNCHANGED,
};

static int row_rank(const struct comparison_row *row)
{
    if (!row->gating)
        return VERDICT_COUNT;
    int rank = 0;
    while (rank < VERDICT_COUNT - 1 && reading_order[rank] != row->verdict)
        rank++;
    return rank;
}

static double row_size(const struct comparison_row *row)
{
    if (!row->gating || (row->verdict != VERDICT_REGRESSED && row->verdict != VERDICT_IMPROVED))
        return 0;
    return isnan(row->change) ? INFINITY : fabs(row->change);
}

int view_row_order(const void *a, const void *b)
{
    const struct comparison_row *first = *(const struct comparison_row *const *)a;
    const struct comparison_row *second = *(const struct comparison_row *const *)b;
    if (row_rank(first) != row_rank(second))
        return row_rank(first) - row_rank(second);
    if (row_size(first) != row_size(second))
        return row_size(first) > row_size(second) ? -1 : 1;
    return (first > second) - (first < second);
}

row_list view_sections(const struct comparison *comparison,
                       struct view_section sections[VIEW_SECTIONS])
{
    row_list rows = {0};
    ARRAY_EACH (row, &comparison->rows)
        *array_push(&rows) = row;
    if (rows.count)
        qsort(rows.items, rows.count, sizeof(void *), view_row_order);
    sections[0] = (struct view_section){"Changes and open questions", false};
    sections[1] = (struct view_section){"Unchanged", true};
    sections[2] = (struct view_section){"Not gating", true};
    ARRAY_EACH (row, &rows) {
        struct view_section *section =
            &sections[(*row)->gating ? (*row)->verdict == VERDICT_UNCHANGED : 2];
        if (!section->count++)
            section->rows = row;
    }
    return rows;
}

enum tone view_row_tone(const struct comparison_row *row)
{
    static const enum tone tones[VERDICT_COUNT] = {
        [VERDICT_REGRESSED] = TONE_BAD,        [VERDICT_MISSING] = TONE_WARNING,
        [VERDICT_INCONCLUSIVE] = TONE_WARNING, [VERDICT_IMPROVED] = TONE_GOOD,
        [VERDICT_UNCHANGED] = TONE_PLAIN,
    };
    return row->gating ? tones[row->verdict] : TONE_MUTED;
}

enum tone view_gate_tone(const struct comparison *comparison)
{
    if (comparison_gate(comparison) != GATE_PASSED)
        return TONE_BAD;
    return comparison->verdict >= VERDICT_IMPROVED ? TONE_GOOD : TONE_WARNING;
}

struct figure view_value(const struct comparison_row *row, enum side side)
{
    return figure_scaled(row->sides[side].mean, row->sides[side].unit);
}

/* A change that is only a rounding error is shown as 0. */
static struct figure change_figure(double change)
{
    return figure_change(fabs(change) < 1e-13 ? 0 : change);
}

struct figure view_change(const struct comparison_row *row)
{
    double base = row->sides[SIDE_BASE].mean, new = row->sides[SIDE_NEW].mean;
    if (base == 0 && !isnan(new))
        return figure_format(new == 0 ? "0%%" : "from 0");
    return change_figure(row->change);
}

struct figure view_p(const struct comparison_row *row)
{
    if (row->basis != BASIS_TEST)
        return (struct figure){""};
    return row->p_adjusted < 0.001 ? figure_format("<0.001")
                                   : figure_format("%.3f", row->p_adjusted);
}

struct figure view_interval(const struct comparison_row *row)
{
    switch (row->basis) {
    case BASIS_NONE:
        return figure_format("not judged");
    case BASIS_THRESHOLD:
        return figure_format("no test");
    case BASIS_EXACT:
        return figure_format("exact");
    default:
        if (isnan(row->ci[0]))
            return figure_format("p%s%s", row->p_adjusted < 0.001 ? "" : "=", view_p(row).text);
        return figure_format("%s to %s", change_figure(row->ci[0]).text,
                             change_figure(row->ci[1]).text);
    }
}

char *view_headline(const struct comparison *comparison)
{
    static const char *const outcomes[] = {
        [GATE_PASSED] = "passed", [GATE_FAILED] = "failed", [GATE_UNDECIDED] = "undecided"};
    string_list counts = {0};
    for (int i = 0; i < VERDICT_COUNT; i++) {
        enum verdict verdict = reading_order[i];
        if (comparison->verdict_counts[verdict])
            string_list_addf(&counts, "%zu %s", comparison->verdict_counts[verdict],
                             verdict_names[verdict]);
    }
    char *joined = string_list_take_joined(&counts, ", ");
    char *headline = xasprintf("Gate %s: %s", outcomes[comparison_gate(comparison)],
                               *joined ? joined : "nothing to judge");
    free(joined);
    return headline;
}

char *view_side(const struct comparison *comparison, enum side side)
{
    size_t runs = comparison->runs[side];
    return xasprintf("%s (%zu run%s)", comparison->names[side], runs, runs == 1 ? "" : "s");
}

char *view_method(const struct comparison *comparison)
{
    size_t tests = 0;
    bool own_threshold = false;
    ARRAY_EACH (row, &comparison->rows) {
        tests += row->gating && row->basis == BASIS_TEST;
        own_threshold |= row->threshold != comparison->threshold;
    }
    string_list sentences = {0};
    string_list_addf(&sentences, "Values are per operation. The threshold is %g%%%s.",
                     comparison->threshold * 100,
                     own_threshold ? " unless a metric has its own" : "");
    if (tests > 1)
        string_list_addf(&sentences, "Intervals are %g%%, widened for %zu gating tests.",
                         100 - comparison->alpha * 100, tests);
    else if (tests)
        string_list_addf(&sentences, "Intervals are %g%%.", 100 - comparison->alpha * 100);
    if (comparison->uncounted.count) {
        string_list keys = {0};
        ARRAY_EACH (metric, &comparison->uncounted)
            string_list_add(&keys, metric->key);
        char *names = string_list_take_joined(&keys, ", ");
        string_list_addf(&sentences, "Counted on neither side: %s.", names);
        free(names);
    }
    return string_list_take_joined(&sentences, " ");
}
