/* Turns Google Benchmark's rounds into windows. In a round, each of a benchmark's threads runs its
 * loop once. These are called around the library's own functions, so that its barriers and its
 * clocks stay outside the windows. */
#pragma once

#include "symbols.h"

#include <stdbool.h>

/* The library has spelt out a name. It does so before each round that it times. */
void perfwrap_gbench_named(const struct string *name, const void *identity);

void perfwrap_gbench_before_start(const struct state *state, const void *caller);
void perfwrap_gbench_after_start(const struct state *state);
void perfwrap_gbench_before_finish(const struct state *state);
void perfwrap_gbench_after_finish(const struct state *state);
void perfwrap_gbench_before_pause(const struct state *state);
void perfwrap_gbench_after_resume(const struct state *state);
void perfwrap_gbench_before_skip(void);

/* Around each call in which the library reads its clocks. */
void perfwrap_gbench_timer_use(bool used);
