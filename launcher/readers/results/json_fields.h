/* Typed getters for the members of JSON objects. The object may always be NULL. */
#pragma once

#include "base/error.h"
#include "model/pairs.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Sums and products of two such numbers stay finite. */
#define JSON_FIGURE_MAX 1e150

/* A finite number, also one in quotes; else NAN. */
double json_figure_of(const json_t *json);
double json_get_figure(const json_t *object, const char *key);

/* Whether it is a whole number in that range, also one written as 5.0. */
bool json_integer_of(const json_t *json, int64_t least, int64_t most, int64_t *value);
bool json_count_of(const json_t *json, uint64_t *value); /* from 0 up */

/* NULL unless it is a string. */
const char *json_get_text(const json_t *object, const char *key);

/* Adds the members of an object; values that are no strings as their JSON. */
void json_get_pairs(const json_t *object, pair_list *pairs);

/* Fails unless the object has each of the keys, which end with NULL, and none is null. */
int json_require(const json_t *object, const char *const *keys, struct error *error);

/* A member of the wrong type or range is an error, which starts with the key. One that is absent or
 * null leaves *value alone, or for json_read_member sets it to NULL. JSON_TRUE means a boolean. */
int json_read_member(const json_t *object, const char *key, json_type type, const json_t **value,
                     struct error *error);
int json_read_figure(const json_t *object, const char *key, double least, double most,
                     double *value, struct error *error);
int json_read_count(const json_t *object, const char *key, uint64_t *value, struct error *error);
int json_read_choice(const json_t *object, const char *key, const char *const *names, int *value,
                     struct error *error);

/* Reads a list of exactly count numbers, with NAN for each null. */
int json_read_figures(const json_t *list, const char *key, double *values, size_t count,
                      struct error *error);
