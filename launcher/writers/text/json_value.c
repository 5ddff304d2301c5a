#include "writers/text/json_value.h"

#include "base/alloc.h"
#include "base/text.h"
#include "writers/text/number_format.h"

#include <math.h>

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    char *clean = text_to_utf8(text);
    json_t *value = json_string_nocheck(clean);
    free(clean);
    return value;
}

json_t *json_figure(double value)
{
    if (!isfinite(value))
        return json_null();
    bool whole = value == floor(value) && fabs(value) < 0x1p63;
    return whole ? json_integer((json_int_t)value) : json_real(value);
}

json_t *json_figures(const double *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_push(array, json_figure(values ? values[i] : NAN));
    return array;
}

json_t *json_pairs(const pair_list *pairs)
{
    json_t *object = json_object();
    ARRAY_EACH (pair, pairs)
        json_put(object, pair->key, json_text(pair->value));
    return object;
}

void json_put(json_t *object, const char *key, json_t *value)
{
    char *clean = text_to_utf8(key);
    if (json_object_set_new_nocheck(object, clean, value) < 0)
        alloc_failed();
    free(clean);
}

void json_push(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) < 0)
        alloc_failed();
}

void json_put_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_put(object, key, json_text(text));
}

void json_put_figure(json_t *object, const char *key, double value)
{
    if (isfinite(value))
        json_put(object, key, json_figure(value));
}

static void plain_print(FILE *stream, const json_t *value)
{
    if (!value)
        alloc_failed();
    /* jansson gives every real of a document the same number of digits. */
    if (json_is_real(value))
        fputs(figure_exact(json_real_value(value)).text, stream);
    else if (json_is_integer(value))
        fprintf(stream, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else
        json_dumpf(value, stream, JSON_ENCODE_ANY);
}

static bool writer_is_flat(const struct json_writer *writer)
{
    return writer->flat_depth && writer->depth > writer->flat_depth;
}

static void member_start(struct json_writer *writer, const char *key)
{
    if (writer_is_flat(writer))
        fputs(writer->filled ? ", " : "", writer->stream);
    else if (writer->depth)
        fprintf(writer->stream, "%s\n%*s", writer->filled ? "," : "", 2 * writer->depth, "");
    writer->filled = true;
    if (key) {
        json_t *text = json_text(key);
        plain_print(writer->stream, text);
        json_decref(text);
        fputs(": ", writer->stream);
    }
}

void json_writer_open(struct json_writer *writer, const char *key, const char *brackets)
{
    member_start(writer, key);
    putc(brackets[0], writer->stream);
    writer->depth++;
    writer->filled = false;
}

void json_writer_close(struct json_writer *writer, const char *brackets)
{
    if (writer->filled && !writer_is_flat(writer))
        fprintf(writer->stream, "\n%*s", 2 * (writer->depth - 1), "");
    putc(brackets[1], writer->stream);
    writer->filled = true;
    if (--writer->depth == 0)
        putc('\n', writer->stream);
}

static void value_print(struct json_writer *writer, const char *key, json_t *value);

static void array_print(struct json_writer *writer, const char *key, json_t *array)
{
    json_writer_open(writer, key, "[]");
    int flat_depth = writer->flat_depth;
    json_t *item = json_array_get(array, 0);
    bool nested = json_is_object(item) ||
                  (json_is_array(item) && json_array_size(array) > 1 && json_array_size(item) > 1);
    if (!nested && !writer_is_flat(writer))
        writer->flat_depth = writer->depth - 1;
    size_t i;
    json_array_foreach (array, i, item)
        value_print(writer, NULL, item);
    json_writer_close(writer, "[]");
    writer->flat_depth = flat_depth;
}

static void value_print(struct json_writer *writer, const char *key, json_t *value)
{
    if (json_is_array(value)) {
        array_print(writer, key, value);
    } else if (json_is_object(value)) {
        const char *name;
        json_t *member;
        json_writer_open(writer, key, "{}");
        json_object_foreach (value, name, member)
            value_print(writer, name, member);
        json_writer_close(writer, "{}");
    } else {
        member_start(writer, key);
        plain_print(writer->stream, value);
    }
}

void json_writer_put(struct json_writer *writer, const char *key, json_t *value)
{
    value_print(writer, key, value);
    json_decref(value);
}

void json_writer_put_texts(struct json_writer *writer, const char *key, const string_list *texts)
{
    json_writer_open(writer, key, "[]");
    ARRAY_EACH (text, texts)
        json_writer_put(writer, NULL, json_text(*text));
    json_writer_close(writer, "[]");
}

void json_write(FILE *stream, json_t *value)
{
    json_writer_put(&(struct json_writer){.stream = stream}, NULL, value);
}
