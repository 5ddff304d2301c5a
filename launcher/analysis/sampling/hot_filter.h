/* Chooses among a profile's samples, and joins its unresolved addresses. */
#pragma once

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

/* The grouping's attributes, and those that the filter looks at. */
struct hot_grouping hot_filter_attributes(const struct hot_filter *filter,
                                          const struct hot_grouping *grouping);

/* Leaves in the profile only what passes. */
void hot_filter_apply(const struct hot_filter *filter, struct profile *profile);

void hot_filter_free(struct hot_filter *filter);
