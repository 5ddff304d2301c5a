/* Collects a machine's events into a catalog. */
#pragma once

#include "events/machine.h"
#include "model/event_catalog.h"

/* Appends the names that match: a part of a name, a shell pattern, a kind, or NULL for all. Opens
 * no event, and sets nothing of an entry's info but the key. */
void catalog_add_names(struct catalog *catalog, struct machine *machine, const char *pattern);

/* Completes each entry by trying its event. */
void catalog_try_events(struct catalog *catalog, struct machine *machine);
