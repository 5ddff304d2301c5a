/* One run of one subject: joins its capture to the analysis. */
#pragma once

#include "capture/capture.h"
#include "model/queue_warning.h"
#include "pipeline/simulation.h"

/* What stays the same over a subject's runs. */
struct live_setup {
    const struct measure_options *options;
    struct subject *subject;
    char *path, *name;
    struct plan plan;
    struct window_rules rules;
    struct sampling *sampling;
    struct simulation simulation;
    struct capture_request request;
    struct queue_times queue_times; /* of the measured runs so far */
};

/* Adds the run to the subject's result, unless it is a warm-up, and sets the
 * subject's status. A run that failed leaves the result incomplete. */
int live_run(struct live_setup *setup, size_t pass, bool warmup, bool *failed, struct error *error);
