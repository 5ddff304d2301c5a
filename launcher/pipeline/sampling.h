/* --hot and --threads: joins samples and scheduler states to the windows of one command's runs. */
#pragma once

#include "analysis/run_analysis.h"
#include "capture/sampling/hooks.h"

struct sampling_options {
    bool hot, stacks, threads;
    const char *event;  /* NULL: the best that there is */
    uint64_t frequency; /* 0: the default */
};

struct sampling;

/* Sets *profiling to NULL when the options ask for nothing. Called before any command starts. */
int sampling_create(struct sampling **profiling, const struct sampling_options *options,
                    const struct window_rules *rules, struct error *error);

/* While it is reserved, trial groups find the PMU as the runs will: without sampling's counter. */
void sampling_reserve(struct sampling *profiling, bool reserved);

/* Both serve each measured run in turn. The listener's publish is called after the tap's close. */
const struct sampling_hooks *sampling_get_hooks(struct sampling *profiling);
const struct window_listener *sampling_listener(struct sampling *profiling);

/* After the last run: adds warnings, and whatever else is left to do. */
void sampling_finish(struct sampling *profiling, struct result *result);

void sampling_free(struct sampling *profiling);
