/* The one table of the ratios that perfwrap derives from two metrics. */
#pragma once

#include <stdbool.h>

/* In the three names, * stands for the same text, such as "LLC-load". */
struct ratio_rule {
    const char *name, *top, *bottom;
    bool per_mode; /* of two counters in one mode, whose :u or :k it takes; else one is a clock */
    bool is_cost;  /* less is better, as of every metric */
    bool is_speed; /* more is better */
    bool percent;  /* is shown as a percentage */
};

extern const struct ratio_rule ratio_rules[]; /* the miss ratios last, then a NULL name */

/* The rule of the ratio with that name, such as "branch-miss-ratio:u", or NULL. */
const struct ratio_rule *ratio_rule_find(const char *name);

/* If the rule divides this event, gives the ratio's name and the event to divide by, and the caller
 * frees them. */
bool ratio_rule_apply(const struct ratio_rule *rule, const char *top, char **name, char **bottom);

/* Whether a ratio divides the one counter by the other, so that they belong in one group. */
bool ratio_divides(const char *top, const char *bottom);
