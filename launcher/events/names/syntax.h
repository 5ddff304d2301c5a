/* Parses perf's syntax for a list of events: commas, braces, slashes and modifiers. */
#pragma once

#include "base/array.h"
#include "base/error.h"

#define MODIFIER_LETTERS "ukhGHIpPW"

struct event_spec {
    char *name;      /* without modifiers */
    char *suffix;    /* the modifiers as typed, their group's included: ":u", "u" or "" */
    unsigned braces; /* the same number for members of one group; 0 outside any */
};

struct spec_list {
    ARRAY(struct event_spec) specs;
    unsigned braces_count;
};

/* Appends the events of text. */
int spec_list_parse(struct spec_list *list, const char *text, struct error *error);
void spec_list_free(struct spec_list *list);

/* The error for text whose modifiers are not all known. */
int modifiers_refuse(const char *text, struct error *error);
