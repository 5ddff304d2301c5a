#include "readers/results/perfwrap.h"

#include "base/text.h"
#include "readers/formats.h"

#include <limits.h>

static const json_t *present_get(const json_t *object, const char *key)
{
    const json_t *json = json_object_get(object, key);
    return json_is_null(json) ? NULL : json;
}

int result_json_figure(const json_t *object, const char *key, double least, double most,
                       double *value, struct error *error)
{
    const json_t *json = present_get(object, key);
    if (!json)
        return 0;
    *value = json_figure_of(json);
    if (*value >= least && *value <= most)
        return 0;
    return error_set(error, "expected \"%s\" to be a number from %g to %g", key, least, most);
}

int result_json_choice(const json_t *object, const char *key, const char *const *names, int *value,
                       struct error *error)
{
    if (!present_get(object, key))
        return 0;
    string_list known = {0};
    for (*value = 0; names[*value]; ++*value)
        if (text_equal(json_get_text(object, key), names[*value]))
            return 0;
    for (size_t i = 0; names[i]; i++)
        string_list_add(&known, names[i]);
    char *joined = string_list_take_joined(&known, ", ");
    error_format(error, "expected \"%s\" to be one of %s", key, joined);
    free(joined);
    return -1;
}

int result_json_member(const json_t *object, const char *key, json_type type, const json_t **value,
                       struct error *error)
{
    *value = present_get(object, key);
    if (!*value || json_typeof(*value) == type || (type == JSON_TRUE && json_is_false(*value)))
        return 0;
    return error_set(error, "expected \"%s\" to be %s", key,
                     type == JSON_ARRAY    ? "a list"
                     : type == JSON_OBJECT ? "an object"
                                           : "true or false");
}

int result_json_figures(const json_t *list, const char *what, double *values, size_t count,
                        struct error *error)
{
    if (!json_is_array(list) || json_array_size(list) != count)
        return error_set(error, "expected %s to be a list of %zu", what, count);
    for (size_t i = 0; i < count; i++) {
        const json_t *json = json_array_get(list, i);
        values[i] = json_figure_of(json);
        if (!(fabs(values[i]) <= 1e150) && !json_is_null(json))
            return error_set(error, "expected %s to hold numbers", what);
    }
    return 0;
}

static int version_check(const json_t *document, struct error *error)
{
    double version = json_get_figure(document, "version");
    if (version > RESULT_VERSION)
        return error_set(error,
                         "this result has version %g, and this perfwrap reads up to version %d; "
                         "upgrade perfwrap",
                         version, RESULT_VERSION);
    return version >= 1 ? 0 : error_set(error, "expected a \"version\" of %d", RESULT_VERSION);
}

static int heading_read(const json_t *document, struct result *result, struct error *error)
{
    const json_t *complete, *command, *labels, *host, *warnings;
    double rank = -1, cpus = 0;
    if (result_json_member(document, "complete", JSON_TRUE, &complete, error) < 0 ||
        result_json_member(document, "command", JSON_ARRAY, &command, error) < 0 ||
        result_json_member(document, "labels", JSON_OBJECT, &labels, error) < 0 ||
        result_json_member(document, "host", JSON_OBJECT, &host, error) < 0 ||
        result_json_member(document, "warnings", JSON_ARRAY, &warnings, error) < 0 ||
        result_json_figure(document, "rank", 0, INT_MAX, &rank, error) < 0 ||
        result_json_figure(host, "cpus", 0, INT_MAX, &cpus, error) < 0)
        return -1;
    result->complete = !json_is_false(complete);
    result->rank = (long)rank;
    result->started = xstrdup(json_get_text(document, "started"));
    json_get_pairs(labels, &result->labels);
    result->host = (struct host){
        xstrdup(json_get_text(host, "name")), xstrdup(json_get_text(host, "cpu")),
        xstrdup(json_get_text(host, "kernel")), xstrdup(json_get_text(host, "arch")), (long)cpus};
    for (size_t i = 0; i < json_array_size(command); i++)
        if (json_is_string(json_array_get(command, i)))
            string_list_add(&result->command, json_string_value(json_array_get(command, i)));
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (json_is_string(json_array_get(warnings, i)))
            result_warn(result, "%s", json_string_value(json_array_get(warnings, i)));
    return 0;
}

static int result_read(const struct json_document *document, struct result *result,
                       struct error *error)
{
    const json_t *runs, *root = document->root;
    if (version_check(root, error) < 0 || heading_read(root, result, error) < 0 ||
        result_json_member(root, "runs", JSON_ARRAY, &runs, error) < 0)
        return -1;
    if (!json_is_array(json_object_get(root, "benchmarks")))
        return error_set(error, "expected \"benchmarks\" to be a list");
    for (size_t i = 0; i < json_array_size(runs); i++)
        if (result_json_run(json_array_get(runs, i), result_add_run(result), error) < 0)
            return error_prefix(error, "run %zu: ", i + 1);
    return json_document_read_entries(document, result_json_benchmark, result, error);
}

static bool result_detect(const json_t *document)
{
    return text_equal(json_get_text(document, "format"), "perfwrap");
}

const struct json_format result_json_format = {result_detect, result_read};
