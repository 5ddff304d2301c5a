/* Finds the benchmarks in a JSON text without parsing it, so that they can be parsed one at a time:
 * as jansson's values, a whole document takes ten times its size. */
#pragma once

#include "base/array.h"
#include "base/slice.h"

struct json_span {
    struct slice slice;
    size_t lines_before;
};

typedef ARRAY(struct json_span) json_span_list;

/* The items of the top-level list, or of the top-level "benchmarks". None where there is no such
 * list or its brackets do not match. The spans need not be valid JSON. */
json_span_list json_outline_entries(const char *text);

/* A copy of the text, on the same lines, whose list ends with its first entry. */
char *json_outline_skeleton(const char *text, const json_span_list *entries);
