#include "analysis/sampling/hot_filter.h"

#include "base/number.h"
#include "base/text.h"

#include <string.h>

static int attribute_parse(const char *name, enum hot_attribute *attribute, struct error *error)
{
    for (int i = 0; i < HOT_ATTRIBUTE_COUNT; i++) {
        *attribute = i;
        if (strcmp(name, hot_attribute_names[i]) == 0)
            return 0;
    }
    return error_set(error, "'%s' is not an attribute; use sym, pc, offs, so or thread", name);
}

int hot_grouping_parse(struct hot_grouping *grouping, const char *list, struct error *error)
{
    string_list names = {0};
    string_list_split(&names, list, ',');
    int status = 0;
    ARRAY_EACH (name, &names) {
        enum hot_attribute attribute;
        if ((status = attribute_parse(text_trim(*name), &attribute, error)) < 0)
            break;
        hot_grouping_add(grouping, attribute);
    }
    string_list_free(&names);
    return status;
}

static int pattern_compile(regex_t *pattern, const char *text, struct error *error)
{
    /* glibc reads these as plain letters, which would silently match the wrong rows. */
    for (const char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2)
        if (at[1] == 'd' || at[1] == 'D')
            return error_set(error, "'%s' is not a POSIX regular expression: write %s for \\%c",
                             text, at[1] == 'd' ? "[0-9]" : "[^0-9]", at[1]);
    int failure = regcomp(pattern, text, REG_EXTENDED | REG_NOSUB);
    if (!failure)
        return 0;
    char reason[128];
    regerror(failure, pattern, reason, sizeof reason);
    return error_set(error, "'%s' is not a POSIX regular expression: %s", text, reason);
}

int hot_filter_parse_condition(struct hot_filter *filter, const char *text, struct error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals)
        return error_set(error, "'%s' is not ATTR=REGEX, such as sym=^parse", text);
    struct hot_condition condition = {.pattern = xcalloc(1, sizeof(regex_t))};
    char *name = xstrndup(text, (size_t)(equals - text));
    int status = attribute_parse(name, &condition.attribute, error);
    free(name);
    if (status < 0 || pattern_compile(condition.pattern, equals + 1, error) < 0) {
        free(condition.pattern);
        return -1;
    }
    *array_push(&filter->conditions) = condition;
    return 0;
}

int hot_filter_parse_mask(struct hot_filter *filter, const char *text, struct error *error)
{
    if (!number_parse_unsigned(text, 0, &filter->address_mask))
        return error_set(error, "'%s' is not a mask of up to 64 bits, such as 0xfff or 4095", text);
    return 0;
}

bool hot_filter_needs_addresses(const struct hot_filter *filter,
                                const struct hot_grouping *grouping)
{
    struct hot_grouping used = *grouping;
    ARRAY_EACH (condition, &filter->conditions)
        hot_grouping_add(&used, condition->attribute);
    return hot_grouping_has(&used, HOT_PC) || hot_grouping_has(&used, HOT_OFFS);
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
    struct profile all = {.stacks = profile->stacks, .tallies = profile->tallies};
    profile->stacks = (struct intern){0};
    memset(&profile->tallies, 0, sizeof profile->tallies);
    profile->total = (struct sample_sum){0};
    struct stack *stack = stack_create();
    for (size_t i = 0; i < all.tallies.count; i++) {
        memcpy(stack, profile_stack(&all, i), all.stacks.keys.items[i].size);
        if (stack->depth)
            leaf_mask(profile, stack, filter->address_mask);
        if (stack_matches(filter, profile, stack))
            profile_count(profile, stack, all.tallies.items[i]);
    }
    free(stack);
    intern_free(&all.stacks);
    array_free(&all.tallies);
}

void hot_filter_free(struct hot_filter *filter)
{
    ARRAY_EACH (condition, &filter->conditions) {
        regfree(condition->pattern);
        free(condition->pattern);
    }
    array_free(&filter->conditions);
}
