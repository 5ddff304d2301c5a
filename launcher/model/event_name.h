/* What an event's name says, whichever way it is spelt. */
#pragma once

#include <stdbool.h>

/* One spelling for each event: "cpu-cycles:ku" gives "cycles", "faults:u" gives "page-faults:u" and
 * "cpu_core/cycles/u" gives "cpu_core/cycles/:u". Of the modifiers only a lone G or h and a lone u
 * or k are kept. The caller frees it. */
char *event_name_canonical(const char *name);

/* Whether the name, as a file spells it, is surely an event's. "L2-misses" is too often not. */
bool event_name_is_common(const char *name);

/* These take a canonical name. */

/* Whether it is the event base, with or without a modifier. */
bool event_name_is(const char *canonical, const char *base);

/* ":u", ":k" or "". */
const char *event_name_modifier(const char *canonical);
