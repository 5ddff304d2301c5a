/* Turns an event's name into its perf_event_attr. Nothing is opened here. */
#pragma once

#include "events/event.h"
#include "events/machine.h"
#include "events/names/syntax.h"

/* Fills in event, which the caller frees whatever the outcome. Fails for a name that is wrong; one
 * that this machine lacks gets a status and a reason. */
int event_resolve(struct event *event, struct machine *machine, const struct event_spec *spec,
                  struct error *error);

/* The same for text that must name a single event. */
int event_resolve_one(struct event *event, struct machine *machine, const char *text,
                      struct error *error);
