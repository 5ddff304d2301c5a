#include "analysis/sampling/hot_filter.h"

#include <string.h>

struct hot_grouping hot_filter_attributes(const struct hot_filter *filter,
                                          const struct hot_grouping *grouping)
{
    struct hot_grouping used = *grouping;
    ARRAY_EACH (condition, &filter->conditions)
        hot_grouping_add(&used, condition->attribute);
    return used;
}

static bool stack_matches(const struct hot_filter *filter, const struct profile *profile,
                          const struct stack *stack)
{
    bool matches = true;
    ARRAY_EACH (condition, &filter->conditions) {
        char *value = hot_attribute_text(profile, stack, condition->attribute);
        matches = matches && regexec(condition->pattern, value, 0, NULL, 0) == 0;
        free(value);
    }
    return matches;
}

static void leaf_mask(struct profile *profile, struct stack *stack, uint64_t mask)
{
    struct frame leaf = profile_frame(profile, stack->frames[0]);
    if (leaf.symbol)
        return;
    leaf.address &= ~mask;
    stack->frames[0] = profile_frame_id(profile, &leaf);
}

void hot_filter_apply(const struct hot_filter *filter, struct profile *profile)
{
    if (!filter->conditions.count && !filter->address_mask)
        return;
    /* Names and frames stay, so that the ids in the stacks remain valid. */
    struct profile all = {.stacks = profile->stacks, .sums = profile->sums};
    profile->stacks = (struct intern){0};
    memset(&profile->sums, 0, sizeof profile->sums);
    profile->total = (struct sample_sum){0};
    struct stack *stack = stack_create();
    for (size_t i = 0; i < all.sums.count; i++) {
        memcpy(stack, profile_stack(&all, i), all.stacks.keys.items[i].size);
        if (stack->depth)
            leaf_mask(profile, stack, filter->address_mask);
        if (stack_matches(filter, profile, stack))
            profile_count(profile, stack, all.sums.items[i]);
    }
    free(stack);
    intern_free(&all.stacks);
    array_free(&all.sums);
}

void hot_filter_free(struct hot_filter *filter)
{
    ARRAY_EACH (condition, &filter->conditions) {
        regfree(condition->pattern);
        free(condition->pattern);
    }
    array_free(&filter->conditions);
}
