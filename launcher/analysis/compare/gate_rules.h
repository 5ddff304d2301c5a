/* What the user asks of a comparison: which metrics gate, and how much change matters. */
#pragma once

#include "base/error.h"
#include "model/comparison.h"
#include "model/result.h"

/* A metric as an option names it. Any spelling of an event will do. */
struct metric_choice {
    char *name, *event;
    double threshold;
    bool variants; /* the inputs have it only with :u or :k, so it stands for those */
};

typedef ARRAY(struct metric_choice) choice_list;

struct gate_rules {
    choice_list metrics; /* empty: the default ones gate */
    choice_list thresholds;
    double threshold, alpha;
    unsigned fail_on; /* 1 << verdict for each one that fails the gate; 0: regressed */
};

#define GATE_RULES_DEFAULT                                                                         \
    {                                                                                              \
        .threshold = 0.02, .alpha = 0.05                                                           \
    }

struct metric_choice *choice_list_add(choice_list *list, const char *name);

/* Looks up the named metrics. One that neither side has is an error, since a misspelling would
 * otherwise leave the gate open unnoticed. */
int gate_rules_resolve(struct gate_rules *rules, const struct result *const sides[SIDE_COUNT],
                       struct error *error);

/* Sets whether the row gates, its threshold, and which way is better. */
void gate_rules_apply(const struct gate_rules *rules, const struct metric_info *metric,
                      struct comparison_row *row);

void gate_rules_free(struct gate_rules *rules);
