#include "analysis/compare/rows.h"

#include "base/text.h"
#include "model/metric_traits.h"

#include <string.h>

/* A metric or a ratio on one side, with the run as its sample. */
struct quantity {
    struct metric_info info; /* borrows its strings */
    enum scope scope;
    struct moments values;
    double least_ops; /* in a run that measured it */
    bool ops_unknown, paired;
};

typedef ARRAY(struct quantity) quantity_list;

static void quantity_add_metric(quantity_list *list, const struct benchmark *benchmark,
                                const struct metric *metric)
{
    struct quantity *quantity = array_push(list);
    *quantity = (struct quantity){metric->info, benchmark->scope, .least_ops = INFINITY,
                                  .ops_unknown = benchmark->ops_source == OPS_UNKNOWN};
    for (size_t run = 0; metric_has_value(metric) && run < benchmark->runs.count; run++) {
        double value = benchmark_per_op(benchmark, metric, run);
        if (!isfinite(value))
            continue;
        moments_add(&quantity->values, value);
        quantity->least_ops =
            fmin(quantity->least_ops, benchmark_run_ops(&benchmark->runs.items[run]));
    }
}

static void quantity_add_ratio(quantity_list *list, const struct benchmark *benchmark,
                               const struct derived *ratio)
{
    const struct metric *top = &benchmark->metrics.items[ratio->top];
    const struct metric *bottom = &benchmark->metrics.items[ratio->bottom];
    struct quantity *quantity = array_push(list);
    quantity->scope = benchmark->scope;
    quantity->info = (struct metric_info){
        .key = ratio->name,
        .event = ratio->name,
        .unit = "",
        .source = top->info.source,
        .user_only = top->info.user_only || bottom->info.user_only,
    };
    for (size_t run = 0; run < benchmark->runs.count; run++) {
        double value = top->runs.items[run].total / bottom->runs.items[run].total;
        moments_add(&quantity->values, isfinite(value) ? value : NAN);
    }
}

static quantity_list quantity_collect(const struct benchmark *benchmark)
{
    quantity_list list = {0};
    if (!benchmark)
        return list;
    ARRAY_EACH (metric, &benchmark->metrics)
        quantity_add_metric(&list, benchmark, metric);
    ARRAY_EACH (ratio, &benchmark->derived)
        quantity_add_ratio(&list, benchmark, ratio);
    return list;
}

/* Several spellings can name one event: the same spelling is preferred. */
static const struct quantity *quantity_pair(const quantity_list *list,
                                            const struct quantity *wanted)
{
    const struct quantity *found = NULL;
    ARRAY_EACH (quantity, list) {
        if (!text_equal(quantity->info.event, wanted->info.event))
            continue;
        quantity->paired = true;
        if (!found || text_equal(quantity->info.key, wanted->info.key))
            found = quantity;
    }
    return found;
}

static bool quantity_has_value(const struct quantity *quantity)
{
    return quantity && quantity->values.count;
}

static char *absence_explain(const struct benchmark *const pair[SIDE_COUNT],
                             const struct quantity *const sides[SIDE_COUNT])
{
    if (!pair[SIDE_BASE] || !pair[SIDE_NEW])
        return xasprintf("the benchmark is only in %s", side_names[!pair[SIDE_BASE]]);
    enum side side = quantity_has_value(sides[SIDE_NEW]) || !sides[SIDE_NEW] ? SIDE_BASE : SIDE_NEW;
    if (quantity_has_value(sides[side]))
        side = SIDE_NEW;
    const char *where = quantity_has_value(sides[!side]) ? side_names[side] : "base or new";
    if (!sides[side])
        return xasprintf("not measured in %s", where);
    const char *reason = sides[side]->info.reason;
    return xasprintf("no value in %s%s%s", where, reason ? ": " : "", reason ? reason : "");
}

static char *difference_note(const char *what, const char *base, const char *new)
{
    return xasprintf("not judged: the %s is '%s' in base and '%s' in new", what, base ? base : "",
                     new ? new : "");
}

/* Why the two do not measure the same thing, or NULL. */
static char *mismatch_explain(const struct quantity *base, const struct quantity *new)
{
    if (!text_equal(base->info.unit, new->info.unit))
        return difference_note("unit", base->info.unit, new->info.unit);
    if (!text_equal(base->info.source, new->info.source))
        return difference_note("source", base->info.source, new->info.source);
    if (base->scope != new->scope)
        return difference_note("scope", scope_names[base->scope], scope_names[new->scope]);
    if (base->info.user_only != new->info.user_only)
        return xasprintf("not judged: only %s leaves out the kernel (user_only)",
                         side_names[new->info.user_only]);
    return NULL;
}

static struct evidence evidence_make(size_t row, const struct quantity *base,
                                     const struct quantity *new)
{
    struct metric_traits traits = metric_traits(base->info.event);
    return (struct evidence){
        .row = row,
        .sides = {base->values, new->values},
        .repeatable = traits.repeatable,
        .estimated = base->info.status == METRIC_ESTIMATED || new->info.status == METRIC_ESTIMATED,
        .wobble = traits.faults ? FAULT_WOBBLE / fmin(base->least_ops, new->least_ops) : 0,
        .wobble_unsure = base->ops_unknown || new->ops_unknown,
    };
}

static void row_add(struct row_builder *builder, const struct benchmark *const pair[SIDE_COUNT],
                    const char *title, const struct quantity *const sides[SIDE_COUNT])
{
    const struct quantity *base = sides[SIDE_BASE], *new = sides[SIDE_NEW];
    const struct metric_info *info = base ? &base->info : &new->info;
    struct comparison_row row = {.verdict = VERDICT_MISSING};
    row.change = row.ci[0] = row.ci[1] = row.confidence = row.p = row.p_adjusted = NAN;
    gate_rules_apply(builder->rules, info, &row);

    /* Without a PMU, the default events would make every comparison's verdict `missing`. */
    bool demanded = row.gating && builder->rules->metrics.count;
    bool shown = quantity_has_value(base) || quantity_has_value(new) || demanded;
    intern_add(shown ? &builder->shown : &builder->uncounted, info->key, strlen(info->key));
    if (!shown)
        return;

    row.benchmark = xstrdup(title);
    row.metric = xstrdup(info->key);
    for (int side = 0; side < SIDE_COUNT; side++) {
        bool counted = quantity_has_value(sides[side]);
        const char *unit = (counted ? &sides[side]->info : info)->unit;
        row.sides[side] = (struct comparison_value){
            .mean = counted ? sides[side]->values.mean : NAN,
            .runs = counted ? sides[side]->values.count : 0,
            .unit = xstrdup(unit ? unit : "count"),
        };
    }
    if (quantity_has_value(base) && quantity_has_value(new)) {
        row.verdict = VERDICT_INCONCLUSIVE;
        row.note = mismatch_explain(base, new);
        if (text_equal(base->info.unit, new->info.unit))
            row.change = verdict_change(base->values.mean, new->values.mean);
        if (!row.note)
            *array_push(&builder->evidence) =
                evidence_make(builder->comparison->rows.count, base, new);
    } else {
        row.note = absence_explain(pair, sides);
    }
    *array_push(&builder->comparison->rows) = row;
}

void row_builder_add(struct row_builder *builder, const struct benchmark *const pair[SIDE_COUNT],
                     const char *title)
{
    quantity_list base = quantity_collect(pair[SIDE_BASE]), new = quantity_collect(pair[SIDE_NEW]);
    ARRAY_EACH (quantity, &base)
        row_add(builder, pair, title,
                (const struct quantity *[]){quantity, quantity_pair(&new, quantity)});
    ARRAY_EACH (quantity, &new)
        if (!quantity->paired)
            row_add(builder, pair, title, (const struct quantity *[]){NULL, quantity});
    array_free(&base);
    array_free(&new);
}

void row_builder_finish(struct row_builder *builder)
{
    verdict_judge(builder->comparison, builder->evidence.items, builder->evidence.count);
    ARRAY_EACH (key, &builder->uncounted.keys)
        if (intern_find(&builder->shown, key->bytes, key->size) == INTERN_NONE)
            pair_list_set(&builder->comparison->uncounted, key->bytes, "");
    array_free(&builder->evidence);
    intern_free(&builder->shown);
    intern_free(&builder->uncounted);
}
