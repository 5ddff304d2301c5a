/* The names that sampled events go by, which can carry sampling terms: cpu-clock/period=1000/u. */
#pragma once

#include <stdbool.h>

/* From worst to best. */
enum event_match {
    MATCH_NONE,
    MATCH_BUT_MODIFIERS, /* cycles:u and cycles */
    MATCH_CANONICAL,     /* cpu-cycles/freq=99/ and cycles:pp */
    MATCH_EXACT,
};

enum event_match sampled_event_match(const char *a, const char *b);

/* Whether its periods are in ns. */
bool sampled_event_is_clock(const char *name);
