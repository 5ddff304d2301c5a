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

/* Sets *sampling to NULL when the options ask for nothing. Called before any command starts. */
int sampling_create(struct sampling **sampling, const struct sampling_options *options,
                    const struct window_rules *rules, struct error *error);

/* Holds or releases the counter that sampling will take, so that trial groups cannot use it. */
void sampling_reserve(struct sampling *sampling, bool reserved);

/* The hooks serve each measured run in turn. The listener is that of the run that has started. */
const struct sampling_hooks *sampling_get_hooks(struct sampling *sampling);
const struct window_listener *sampling_listener(struct sampling *sampling);

/* After the last run: adds the warnings. */
void sampling_finish(struct sampling *sampling, struct result *result);

void sampling_free(struct sampling *sampling);
