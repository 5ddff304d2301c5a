/* Chooses among a profile's samples, and joins its unresolved addresses. */
#pragma once

#include "base/error.h"
#include "model/sampling/hot_table.h"

#include <regex.h>

struct hot_condition {
    enum hot_attribute attribute;
    regex_t *pattern;
};

/* A zeroed one changes nothing. */
struct hot_filter {
    ARRAY(struct hot_condition) conditions; /* all must hold */
    uint64_t address_mask;                  /* the bits to clear */
};

/* Each parses an option's value, and adds it to what is there. */
int hot_grouping_parse(struct hot_grouping *grouping, const char *list, struct error *error);
int hot_filter_parse_condition(struct hot_filter *filter, const char *text, struct error *error);
int hot_filter_parse_mask(struct hot_filter *filter, const char *text, struct error *error);

/* Whether the filter or the grouping tells addresses apart. */
bool hot_filter_needs_addresses(const struct hot_filter *filter,
                                const struct hot_grouping *grouping);

/* Leaves in the profile only what passes. */
void hot_filter_apply(const struct hot_filter *filter, struct profile *profile);

void hot_filter_free(struct hot_filter *filter);
