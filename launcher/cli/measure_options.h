/* What `run` and a live `compare` share: the options of a measurement, and its progress line. */
#pragma once

#include "cli/options.h"
#include "pipeline/measure.h"

#define MEASURE_OPTIONS_DEFAULT                                                                    \
    {                                                                                              \
        .rules = WINDOW_RULES_DEFAULT, .interval_ns = 100000000                                    \
    }

/* Their offsets lie in struct measure_options. */
extern const struct option_spec event_options[], window_options[], target_options[],
    series_options[], sampling_options[];

#define MEASURE_OPTION_GROUPS(offset)                                                              \
    {"Events", event_options, offset}, {"Windows and operations", window_options, offset},         \
        {"What to count", target_options, offset}, {"Runs", series_options, offset},               \
    {                                                                                              \
        "Where the cost goes", sampling_options, offset                                            \
    }

/* As measure_subjects, with progress on a terminal unless quiet. Prints the error, if any. */
int measure_with_progress(const struct measure_options *options, struct subject *subjects,
                          size_t count, const struct series_control *control, bool quiet);

void measure_options_free(struct measure_options *options);
