/* The parts of the reader of perfwrap's own results: see schema/result.schema.json. A field that is
 * absent or null takes its default; one of the wrong kind is an error. */
#pragma once

#include "model/result.h"
#include "readers/results/json_document.h"

/* Each leaves *value alone where the field is absent. */
int result_json_figure(const json_t *object, const char *key, double least, double most,
                       double *value, struct error *error);
int result_json_choice(const json_t *object, const char *key, const char *const *names, int *value,
                       struct error *error);
int result_json_member(const json_t *object, const char *key, json_type type, const json_t **value,
                       struct error *error);

/* Reads a list of exactly count numbers, with NAN for each null. */
int result_json_figures(const json_t *list, const char *what, double *values, size_t count,
                        struct error *error);

int result_json_run(const json_t *object, struct run *run, struct error *error);
int result_json_benchmark(const json_t *object, struct result *result, struct error *error);
