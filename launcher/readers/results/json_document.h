/* Whole JSON documents, as benchmark harnesses really write them. */
#pragma once

#include "base/input.h"
#include "model/result.h"
#include "readers/results/json_outline.h"

#include <jansson.h>

/* Its entries are the items of the list that it is, or has as its "benchmarks". */
struct json_document {
    json_t *root; /* may lack all entries but the first */
    size_t first_line;
    json_span_list entries;
};

/* Parses the rest of the input, which must outlive the document. NaN and Infinity become null,
 * integers past 2^63 become reals and broken UTF-8 becomes U+FFFD. Free it after a failure too. */
int json_document_load(struct json_document *document, struct input *input, struct error *error);
void json_document_free(struct json_document *document);

typedef int json_entry_reader(const json_t *entry, struct result *result, struct error *error);

/* Hands over one entry at a time. An error starts with the entry's line. */
int json_document_read_entries(const struct json_document *document, json_entry_reader *read,
                               struct result *result, struct error *error);

/* A finite number, also one in quotes; else NAN. */
double json_figure_of(const json_t *json);
double json_get_figure(const json_t *object, const char *key);

/* NULL unless it is a string. */
const char *json_get_text(const json_t *object, const char *key);

/* Adds the members of an object, which may be NULL; values that are no strings as their JSON. */
void json_get_pairs(const json_t *object, pair_list *pairs);
