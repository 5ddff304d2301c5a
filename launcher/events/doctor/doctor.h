/* The checks of `perfwrap doctor`. They read files and try counters, and change no setting. */
#pragma once

#include "events/machine.h"
#include "model/doctor.h"

/* What can be counted, and what stands in the way of the rest. */
void doctor_check_counting(struct doctor_report *report, struct machine *machine);

/* What makes equal work take unequal time. */
void doctor_check_noise(struct doctor_report *report, const struct machine *machine);
