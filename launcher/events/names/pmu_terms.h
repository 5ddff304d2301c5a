/* Parses the terms between the slashes of pmu/event=0x3c,umask=1/. */
#pragma once

#include "events/pmu.h"

/* Owns its strings. */
struct pmu_terms {
    struct perf_event_attr attr;
    double scale;
    char *unit, *name; /* or NULL */
    bool snapshot;     /* the event reads a level, such as a cache's occupancy, not a count */
};

/* Fills in terms, which the caller frees whatever the outcome. On a hybrid CPU, generic names are
 * tied to the PMU. Without a PMU, as in cycles/name=x/, only terms that set no bits are taken. */
int pmu_terms_parse(struct pmu_terms *terms, const struct pmu *pmu, bool hybrid, const char *text,
                    struct error *error);
void pmu_terms_free(struct pmu_terms *terms);
