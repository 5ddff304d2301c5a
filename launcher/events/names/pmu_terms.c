#include "events/names/pmu_terms.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "events/names/builtin.h"

#include <string.h>

enum { TERM_UNKNOWN = 1 };

static __u64 *config_find(struct perf_event_attr *attr, const char *name)
{
    return strcmp(name, "config") == 0    ? &attr->config
           : strcmp(name, "config1") == 0 ? &attr->config1
           : strcmp(name, "config2") == 0 ? &attr->config2
                                          : NULL;
}

/* Puts the value's bits, lowest first, into those that a format like "config:0-7,32-35" names. */
static int format_apply(struct perf_event_attr *attr, char *format, const char *name,
                        uint64_t value, struct error *error)
{
    id_list bits = {0};
    __u64 *config = config_find(attr, strsep(&format, ":"));
    if (!config || !format || id_list_parse(&bits, format, error) < 0) {
        array_free(&bits);
        return error_set(error, "the term '%s' has a format that perfwrap cannot encode", name);
    }
    uint64_t rest = value;
    int width = 0;
    for (int bit = 0; bit < 64; bit++) {
        if (!id_list_has(&bits, bit))
            continue;
        *config = (*config & ~(1ULL << bit)) | (rest & 1) << bit;
        rest >>= 1;
        width++;
    }
    array_free(&bits);
    if (rest)
        return error_set(error, "%s=0x%llx does not fit the term's %d bits; the most is 0x%llx",
                         name, (unsigned long long)value, width, (1ULL << width) - 1);
    return 0;
}

/* A term that sets bits. Without a value it sets 1. */
static int field_apply(struct pmu_terms *terms, const struct pmu *pmu, const char *name,
                       const char *value, struct error *error)
{
    __u64 *config = config_find(&terms->attr, name);
    char *format = config ? NULL : file_read("%s/format/%s", pmu->path, name);
    if (!config && !format)
        return TERM_UNKNOWN;
    uint64_t number = 1;
    int status = 0;
    if (value && !number_parse_unsigned(value, 0, &number))
        status = error_set(error, "the term '%s' needs a number, not '%s'", name, value);
    else if (config)
        *config = number;
    else
        status = format_apply(&terms->attr, format, name, number, error);
    free(format);
    return status;
}

/* Cuts "name=value" in two, in place. The value is NULL where there is none. */
static const char *term_split(char *term, const char **value)
{
    const char *name = text_trim(strsep(&term, "="));
    *value = term ? text_trim(term) : NULL;
    return name;
}

static bool terms_set(const char *text, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = text; (at = strstr(at, name)); at++)
        if ((at == text || strchr(", ", at[-1])) && at[length] == '=')
            return true;
    return false;
}

static void alias_read_properties(struct pmu_terms *terms, const struct pmu *pmu, const char *alias)
{
    char *scale = file_read("%s/events/%s.scale", pmu->path, alias);
    char *unit = file_read("%s/events/%s.unit", pmu->path, alias);
    char *snapshot = file_read("%s/events/%s.snapshot", pmu->path, alias);
    if (!scale || !number_parse_real(scale, &terms->scale))
        terms->scale = 1;
    xreplace(&terms->unit, unit && *unit ? unit : NULL);
    terms->snapshot = text_equal(snapshot, "1");
    free(scale);
    free(unit);
    free(snapshot);
}

/* The user's own terms override an alias's, in whichever order they come. */
static int alias_apply(struct pmu_terms *terms, const struct pmu *pmu, const char *alias,
                       const char *text, struct error *error)
{
    char *definition = file_read("%s/events/%s", pmu->path, alias);
    int status = definition ? 0 : error_set(error, "cannot read %s/events/%s", pmu->path, alias);
    for (char *rest = definition; rest && status == 0;) {
        const char *value, *name = term_split(strsep(&rest, ","), &value);
        if (terms_set(text, name) || strcmp(name, "period") == 0)
            continue;
        if (text_equal(value, "?"))
            status = error_set(error, "%s needs a value for '%s': write %s/%s,%s=N/", alias, name,
                               pmu->name, alias, name);
        else if ((status = field_apply(terms, pmu, name, value, error)) == TERM_UNKNOWN)
            status = error_set(error, "sysfs defines %s by '%s', which %s lacks", alias, name,
                               pmu->name);
    }
    free(definition);
    alias_read_properties(terms, pmu, alias);
    return status;
}

static int word_apply(struct pmu_terms *terms, const struct pmu *pmu, bool hybrid, const char *word,
                      const char *text, struct error *error)
{
    char *alias = pmu_find_alias(pmu, word);
    if (alias) {
        int status = alias_apply(terms, pmu, alias, text, error);
        free(alias);
        return status;
    }
    struct builtin builtin;
    if (!builtin_find(word, &builtin))
        return TERM_UNKNOWN;
    if (builtin.type == PERF_TYPE_RAW) {
        terms->attr.config = builtin.config;
        return 0;
    }
    if (builtin.type == PERF_TYPE_SOFTWARE ? pmu->type != PERF_TYPE_SOFTWARE : !pmu->core)
        return TERM_UNKNOWN;
    builtin_encode(&builtin, hybrid ? pmu : NULL, &terms->attr);
    return 0;
}

static int term_refuse(const struct pmu *pmu, const char *name, struct error *error)
{
    struct suggestion suggestion = {.word = name};
    string_list known = {0};
    folder_list(&known, "%s/format", pmu->path);
    string_list_add(&known, "config");
    char *fields = string_list_join(&known, ", ");
    pmu_list_aliases(pmu, &known);
    ARRAY_EACH (candidate, &known)
        suggestion_offer(&suggestion, *candidate);
    if (suggestion.best[0])
        error_format(error, "%s has no event or term '%s'; did you mean '%s'?", pmu->name, name,
                     suggestion.best);
    else
        error_format(error, "%s has no event or term '%s'; its terms are %s", pmu->name, name,
                     fields);
    free(fields);
    string_list_free(&known);
    return -1;
}

static int name_apply(struct pmu_terms *terms, const char *value, struct error *error)
{
    size_t length = strlen(value),
           quotes = length >= 2 && *value == '\'' && value[length - 1] == '\'';
    if (length == 2 * quotes)
        return error_set(error, "the term 'name' is empty");
    free(terms->name);
    terms->name = xstrndup(value + quotes, length - 2 * quotes);
    return 0;
}

static int term_apply(struct pmu_terms *terms, const struct pmu *pmu, bool hybrid, char *term,
                      const char *text, struct error *error)
{
    const char *value, *name = term_split(term, &value);
    if (value && strcmp(name, "name") == 0)
        return name_apply(terms, value, error);
    /* Vendors' tables carry these for sampling; they do not change what is counted. */
    if (value && (strcmp(name, "period") == 0 || strcmp(name, "freq") == 0))
        return 0;
    if (!pmu)
        return error_set(error, "an event's own terms are name=, period= and freq=, not '%s'",
                         name);
    if (!*name)
        return error_set(error, "a term is empty; write %s/EVENT/ or %s/TERM=VALUE,.../", pmu->name,
                         pmu->name);
    int status = field_apply(terms, pmu, name, value, error);
    if (status == TERM_UNKNOWN && !value)
        status = word_apply(terms, pmu, hybrid, name, text, error);
    return status == TERM_UNKNOWN ? term_refuse(pmu, name, error) : status;
}

int pmu_terms_parse(struct pmu_terms *terms, const struct pmu *pmu, bool hybrid, const char *text,
                    struct error *error)
{
    *terms = (struct pmu_terms){.attr.type = pmu ? pmu->type : 0, .scale = 1};
    char *copy = xstrdup(text);
    int status = 0;
    for (char *rest = copy; rest && status == 0;)
        status = term_apply(terms, pmu, hybrid, strsep(&rest, ","), text, error);
    free(copy);
    return status;
}

void pmu_terms_free(struct pmu_terms *terms)
{
    free(terms->unit);
    free(terms->name);
}
