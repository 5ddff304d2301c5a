#include "readers/results/json_fields.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>

double json_figure_of(const json_t *json)
{
    double value;
    if (json_is_number(json))
        return json_number_value(json);
    return json_is_string(json) && number_parse_real(json_string_value(json), &value) ? value : NAN;
}

double json_get_figure(const json_t *object, const char *key)
{
    return json_figure_of(json_object_get(object, key));
}

bool json_integer_of(const json_t *json, int64_t least, int64_t most, int64_t *value)
{
    double real = json_figure_of(json);
    if (json_is_integer(json))
        *value = json_integer_value(json);
    else if (real == floor(real) && fabs(real) <= 0x1p63) /* jq rounds INT64_MAX up to this */
        *value = real == 0x1p63 ? INT64_MAX : (int64_t)real;
    else
        return false;
    return *value >= least && *value <= most;
}

bool json_count_of(const json_t *json, uint64_t *value)
{
    return json_integer_of(json, 0, INT64_MAX, (int64_t *)value);
}

const char *json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

void json_get_pairs(const json_t *object, pair_list *pairs)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        char *dumped = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
        /* An object's keys are distinct already. */
        *array_push(pairs) =
            (struct pair){xstrdup(key), dumped ? dumped : xstrdup(json_string_value(value))};
    }
}

static const json_t *member_get(const json_t *object, const char *key)
{
    const json_t *json = json_object_get(object, key);
    return json_is_null(json) ? NULL : json;
}

int json_require(const json_t *object, const char *const *keys, struct error *error)
{
    for (; *keys; keys++)
        if (!member_get(object, *keys))
            return error_set(error, "%s is missing; result.schema.json requires it", *keys);
    return 0;
}

int json_read_member(const json_t *object, const char *key, json_type type, const json_t **value,
                     struct error *error)
{
    static const char *const types[] = {[JSON_OBJECT] = "an object",
                                        [JSON_ARRAY] = "a list",
                                        [JSON_STRING] = "a string",
                                        [JSON_TRUE] = "true or false"};
    *value = member_get(object, key);
    if (!*value || json_typeof(*value) == type || (type == JSON_TRUE && json_is_false(*value)))
        return 0;
    return error_set(error, "%s must be %s", key, types[type]);
}

int json_read_figure(const json_t *object, const char *key, double least, double most,
                     double *value, struct error *error)
{
    if (!member_get(object, key))
        return 0;
    *value = json_get_figure(object, key);
    if (*value >= least && *value <= most)
        return 0;
    return error_set(error, "%s must be a number from %g to %g", key, least, most);
}

int json_read_count(const json_t *object, const char *key, uint64_t *value, struct error *error)
{
    const json_t *json = member_get(object, key);
    if (!json || json_count_of(json, value))
        return 0;
    return error_set(error, "%s must be a whole number, not negative", key);
}

int json_read_choice(const json_t *object, const char *key, const char *const *names, int *value,
                     struct error *error)
{
    const json_t *word;
    if (json_read_member(object, key, JSON_STRING, &word, error) < 0)
        return -1;
    if (word && (*value = choice_parse(names, json_string_value(word), error)) < 0)
        return error_prefix(error, "%s: ", key);
    return 0;
}

int json_read_figures(const json_t *list, const char *key, double *values, size_t count,
                      struct error *error)
{
    if (!json_is_array(list) || json_array_size(list) != count)
        return error_set(error, "%s: expected a list of %zu", key, count);
    for (size_t i = 0; i < count; i++) {
        const json_t *json = json_array_get(list, i);
        values[i] = json_figure_of(json);
        if (!(fabs(values[i]) <= JSON_FIGURE_MAX) && !json_is_null(json))
            return error_set(error, "%s must hold numbers", key);
    }
    return 0;
}
