/* The one table of the event names that mean the same on every machine, with all their spellings:
 * generic, software and cache events, and raw codes. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

struct builtin {
    char name[32]; /* the usual spelling */
    char description[80];
    uint32_t type;
    uint64_t config;
};

bool builtin_find(const char *name, struct builtin *builtin);

/* Calls visit for each but the raw codes. */
void builtin_each(void (*visit)(void *context, const struct builtin *builtin), void *context);

/* The name of the software event with that code, or NULL. */
const char *builtin_software_name(uint64_t config);
