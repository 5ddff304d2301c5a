#include "readers/results/json_document.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>
#include <strings.h>

static size_t non_finite_size(const char *at)
{
    size_t sign = *at == '-' || *at == '+';
    static const char *const words[] = {"infinity", "inf", "nan"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strncasecmp(at + sign, words[i], strlen(words[i])) == 0)
            return sign + strlen(words[i]);
    return 0;
}

/* A copy that jansson accepts, with the same lines. */
static char *text_mend(const char *text)
{
    char *valid = text_to_utf8(text);
    size_t size = strlen(valid);
    char *mended = xcalloc(size + size / 3 + sizeof "null", 1), *to = mended;
    bool in_string = false;
    for (const char *from = valid; *from;) {
        size_t word = in_string || !strchr("+-IiNn", *from) ? 0 : non_finite_size(from);
        if (word) {
            to = stpcpy(to, "null");
            from += word;
            continue;
        }
        if (in_string && *from == '\\' && from[1])
            *to++ = *from++;
        else
            in_string ^= *from == '"';
        *to++ = *from++;
    }
    free(valid);
    return mended;
}

static int failure_describe(struct input *input, const json_error_t *failure, struct error *error)
{
    input->line_number += failure->line > 0 ? (size_t)failure->line : 1;
    if (json_error_code(failure) == json_error_premature_end_of_input)
        return input_error(input, error, "the file is cut short; expected the rest of its JSON");
    return input_error(input, error, "expected valid JSON: %s", failure->text);
}

/* A program's own output may follow the document, but a second one must not be lost unnoticed. */
static int rest_check(struct input *input, const char *text, size_t position, struct error *error)
{
    const char *rest = text + position + strspn(text + position, " \t\r\n,");
    while (rest && !(*rest && strchr("{[", *rest) && rest[1] && strchr("\"{ \r\n", rest[1])))
        if ((rest = strchr(rest, '\n')))
            rest++;
    if (!rest)
        return 0;
    input->line_number++;
    for (const char *at = text; at < rest; at++)
        input->line_number += *at == '\n';
    return input_error(input, error,
                       "expected the end of the file, found more JSON; name each document's own "
                       "file to merge them");
}

/* Where the text needed mending, the outcome tells of *mended, which the caller frees. */
static json_t *text_parse(const char *text, size_t size, size_t flags, char **mended,
                          json_error_t *outcome)
{
    flags |= JSON_REJECT_DUPLICATES;
    *mended = NULL;
    json_t *json = json_loadb(text, size, flags, outcome);
    if (json || json_error_code(outcome) == json_error_premature_end_of_input)
        return json;
    char *copy = xstrndup(text, size);
    *mended = text_mend(copy);
    free(copy);
    return json_loads(*mended, flags | JSON_DECODE_INT_AS_REAL, outcome);
}

static int root_parse(struct json_document *document, struct input *input, const char *text,
                      struct error *error)
{
    char *mended;
    json_error_t outcome;
    input->line_number = document->first_line - 1;
    document->root = text_parse(text, strlen(text), JSON_DISABLE_EOF_CHECK, &mended, &outcome);
    int status = document->root
                     ? rest_check(input, mended ? mended : text, (size_t)outcome.position, error)
                     : failure_describe(input, &outcome, error);
    free(mended);
    return status;
}

int json_document_load(struct json_document *document, struct input *input, struct error *error)
{
    *document = (struct json_document){.first_line = input->line_number + 1};
    const char *text = input_read_whole(input, error);
    if (!text)
        return -1;
    document->entries = json_outline_entries(text);
    if (document->entries.count < 2)
        return root_parse(document, input, text, error);
    char *skeleton = json_outline_skeleton(text, &document->entries);
    int status = root_parse(document, input, skeleton, error);
    free(skeleton);
    /* A stray bracket or quote misleads the outline: only the whole text shows where it is. */
    return document->root ? status : root_parse(document, input, text, error);
}

void json_document_free(struct json_document *document)
{
    json_decref(document->root);
    array_free(&document->entries);
}

static json_t *entry_parse(const struct json_span *span, size_t line, struct error *error)
{
    char *mended;
    json_error_t outcome;
    json_t *entry = text_parse(span->text, span->size, JSON_DECODE_ANY, &mended, &outcome);
    free(mended);
    if (!entry)
        error_format(error, "line %zu: expected valid JSON: %s",
                     line + (outcome.line > 1 ? (size_t)outcome.line - 1 : 0),
                     span->size ? outcome.text : "a value after the comma");
    return entry;
}

int json_document_read_entries(const struct json_document *document, json_entry_reader *read,
                               struct result *result, struct error *error)
{
    const json_span_list *spans = &document->entries;
    const json_t *root = document->root;
    const json_t *list = json_is_array(root) ? root : json_object_get(root, "benchmarks");
    for (size_t i = 0; i < json_array_size(list) || i < spans->count; i++) {
        size_t line = document->first_line + (i < spans->count ? spans->items[i].lines_before : 0);
        json_t *entry = i < json_array_size(list) ? json_incref(json_array_get(list, i))
                                                  : entry_parse(&spans->items[i], line, error);
        if (!entry)
            return -1;
        int status = read(entry, result, error);
        json_decref(entry);
        if (status < 0)
            return error_prefix(error, "line %zu: benchmark %zu: ", line, i + 1);
    }
    return 0;
}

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
