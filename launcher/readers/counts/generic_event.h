/* Tells events from other words, where a file's layout alone does not. */
#pragma once

#include <stdbool.h>

/* Whether a canonical name is one of the events that perf knows on every machine. */
bool generic_event_is(const char *canonical);
