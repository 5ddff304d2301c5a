/* The test of one row: how large its change is, and how sure. It works on logarithms, since noise
 * grows with the value. docs/compare-method.md explains the method. */
#pragma once

#include "analysis/compare/quantity.h"
#include "model/comparison.h"

/* With fewer runs a side, the variation between runs is assumed. */
enum { TEST_RUNS_MIN = 3 };

/* What the rows of one metric tell together. */
struct suite_noise {
    /* Of a run's logarithm: the median and the upper quartile over the rows. */
    double median_variance, upper_variance;
    size_t rows;    /* that have a variance */
    double assumed; /* the deviation between runs that rows with few runs are taken to have */
};

/* Each item is a row's two quantities. */
struct suite_noise suite_noise_measure(const struct quantity *const *rows, size_t count);

struct change_test {
    /* The least and the greatest estimate of the change: of log(new / base), or where a value is
     * not above 0, of (new - base) / scale. */
    double least, greatest;
    double scale; /* 0 for logarithms */
    struct spread spread;
    double run_variances[SIDE_COUNT];
};

/* Whether something tells how much the values vary: several runs, windows or a stated error. */
bool change_is_testable(const struct quantity sides[SIDE_COUNT]);

struct change_test change_test_make(const struct quantity sides[SIDE_COUNT],
                                    const struct suite_noise *suite);

/* Widens the estimates to take in that the change might be less by this logarithm. */
void change_test_discount(struct change_test *test, double share_log);

/* Two-sided, for the estimate that is nearest to no change. */
double change_test_p(const struct change_test *test);

/* The interval of new - base, which leaves out 0 exactly when p is below level. */
void change_test_interval(const struct change_test *test, double base, double level,
                          double interval[2]);

/* How many runs a side would decide the row, if its change and noise stayed as they are; 0 when it
 * takes more than most. allowance is the greatest difference that does not matter. */
size_t change_test_runs_needed(const struct change_test *test, double base, double allowance,
                               double level, size_t most);
