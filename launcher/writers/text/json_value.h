/* Builds JSON values with jansson and writes them, a piece at a time if they are large. */
#pragma once

#include "model/pairs.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Bytes that are not UTF-8 become U+FFFD; NULL is null. */
json_t *json_text(const char *text);

/* A whole number is an integer; NAN and infinity are null. */
json_t *json_figure(double value);
json_t *json_figures(const double *values, size_t count);

json_t *json_pairs(const pair_list *pairs);

/* Both take ownership of the value. The key may hold any bytes. */
void json_put(json_t *object, const char *key, json_t *value);
void json_push(json_t *array, json_t *value);

/* These leave the key out for NULL and NAN. */
void json_put_text(json_t *object, const char *key, const char *text);
void json_put_figure(json_t *object, const char *key, double value);

/* Writes a whole document and frees the value. It is indented, a list of plain values stays on
 * one line, and each real has the fewest digits that read back the same. */
void json_write(FILE *stream, json_t *value);

/* The same in pieces. Start with {.stream = ...}. */
struct json_writer {
    FILE *stream;
    int flat_depth; /* unless 0, whatever lies deeper stays on one line */
    int depth;
    bool filled;
};

/* The key is NULL inside a list and for the document itself. The brackets are "{}" or "[]". */
void json_writer_open(struct json_writer *writer, const char *key, const char *brackets);
void json_writer_put(struct json_writer *writer, const char *key, json_t *value);
void json_writer_put_texts(struct json_writer *writer, const char *key, const string_list *texts);
void json_writer_close(struct json_writer *writer, const char *brackets);
