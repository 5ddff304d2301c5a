/* The names that mean the same on every machine: generic, software and cache events, raw codes. */
#pragma once

#include "events/pmu.h"

struct builtin {
    char name[32]; /* the usual spelling */
    char description[80];
    uint32_t type;
    uint64_t config;
};

bool builtin_find(const char *name, struct builtin *builtin);

/* Calls visit for each but the raw codes. */
void builtin_each(void (*visit)(void *context, const struct builtin *builtin), void *context);

/* Sets type and config: for one core type of a hybrid CPU, or with NULL for the only one. */
void builtin_encode(const struct builtin *builtin, const struct pmu *core,
                    struct perf_event_attr *attr);

/* What sysfs calls this generic event on an Arm PMU, or NULL. */
const char *builtin_arm_alias(const struct perf_event_attr *attr);

/* The name of the software event with that code, or NULL. */
const char *builtin_software_name(uint64_t config);
