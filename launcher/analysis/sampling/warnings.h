/* What a result's samples and thread states say about how far it can be trusted. */
#pragma once

#include "model/result.h"

/* Warns where the measured threads spent much of a benchmark's windows waiting for a CPU. */
void sampling_warn_of_queueing(struct result *result);

/* The share of a counted event, given by its canonical name, that the samples do not stand for. NAN
 * where too few were due, or the windows counted in too many short spans, to tell. */
double sampling_unseen_share(const struct result *result, const char *event, uint64_t spans);
