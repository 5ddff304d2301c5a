/* Lists the events of a request: adds the defaults, expands patterns and drops duplicates. */
#pragma once

#include "events/event.h"
#include "events/machine.h"

/* Appends them, resolved; the caller frees them whatever the outcome. */
int events_expand(event_list *events, struct machine *machine, const struct plan_request *request,
                  string_list *warnings, struct error *error);
