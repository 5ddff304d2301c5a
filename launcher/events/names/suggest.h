/* The errors for names that mean nothing, with what the user probably meant. All fail with -1. */
#pragma once

#include "events/machine.h"

int unknown_event_refuse(struct machine *machine, const char *name, struct error *error);
int unknown_pmu_refuse(struct machine *machine, const char *word, struct error *error);

/* Fails for such as "cycles:x", which would otherwise be taken for a tracepoint. */
int unknown_modifier_check(const char *name, struct error *error);
