#include "events/names/syntax.h"

#include "base/text.h"
#include "model/limits.h"

#include <string.h>

#define SPACES " \t\r\n"

/* Between a pair of slashes, commas and braces belong to the event. */
static const char *event_end(const char *text)
{
    bool in_terms = false;
    for (; *text && (in_terms || !strchr(",{}", *text)); text++)
        in_terms ^= *text == '/';
    return in_terms ? NULL : text;
}

static bool modifiers_valid(const char *letters)
{
    return *letters && !letters[strspn(letters, MODIFIER_LETTERS)];
}

int modifiers_refuse(const char *text, struct error *error)
{
    return error_set(error, "'%s' has an unknown modifier; use u, k, h, G, H, I, p, P or W", text);
}

static int spec_split(struct event_spec *spec, const char *text, struct error *error)
{
    const char *slash = strrchr(text, '/'), *colon = strrchr(text, ':');
    const char *suffix = slash                                 ? slash + 1
                         : colon && modifiers_valid(colon + 1) ? colon
                                                               : text + strlen(text);
    spec->name = xstrndup(text, (size_t)(suffix - text));
    spec->suffix = xstrdup(suffix);
    if (!*spec->name)
        return error_set(error, "an event's name is missing; write a list such as cycles,faults");
    if (strlen(text) > NAME_MAX_BYTES)
        return error_set(error, "an event's name is longer than the limit of %d bytes",
                         NAME_MAX_BYTES);
    if (*suffix && !modifiers_valid(suffix + (*suffix == ':')))
        return modifiers_refuse(text, error);
    return 0;
}

static int event_take(struct spec_list *list, const char **text, unsigned braces,
                      struct error *error)
{
    const char *end = event_end(*text);
    if (!end)
        return error_set(error, "'%.200s' lacks its closing slash", *text);
    char *word = xstrndup(*text, (size_t)(end - *text));
    struct event_spec *spec = array_push(&list->specs);
    spec->braces = braces;
    int status = spec_split(spec, text_trim(word), error);
    free(word);
    *text = end;
    return status;
}

static void spec_add_modifiers(struct event_spec *spec, const char *letters)
{
    bool needs_colon = !*spec->suffix && !text_ends_with(spec->name, "/");
    char *suffix = xasprintf("%s%s%s", spec->suffix, needs_colon ? ":" : "", letters);
    free(spec->suffix);
    spec->suffix = suffix;
}

/* What follows a closing brace applies to every member. */
static int group_take_modifiers(struct spec_list *list, size_t first, const char **text,
                                struct error *error)
{
    size_t length = strcspn(*text, ",{}" SPACES);
    char *suffix = xstrndup(*text, length);
    bool valid = !length || (suffix[0] == ':' && modifiers_valid(suffix + 1));
    int status = valid ? 0 : modifiers_refuse(suffix, error);
    for (size_t i = first; valid && length && i < list->specs.count; i++)
        spec_add_modifiers(&list->specs.items[i], suffix + 1);
    free(suffix);
    *text += length;
    return status;
}

static int group_take(struct spec_list *list, const char **text, struct error *error)
{
    size_t first = list->specs.count;
    unsigned braces = ++list->braces_count;
    do {
        *text += 1 + strspn(*text + 1, SPACES);
        if (**text == '{')
            return error_set(error, "groups of events cannot nest; remove the inner braces");
        if (event_take(list, text, braces, error) < 0)
            return -1;
    } while (**text == ',');
    if (**text != '}')
        return error_set(error, "a group of events lacks its closing brace");
    ++*text;
    return group_take_modifiers(list, first, text, error);
}

int spec_list_parse(struct spec_list *list, const char *text, struct error *error)
{
    for (;; text++) {
        text += strspn(text, SPACES);
        if ((*text == '{' ? group_take(list, &text, error) : event_take(list, &text, 0, error)) < 0)
            return -1;
        text += strspn(text, SPACES);
        if (!*text)
            return 0;
        if (*text != ',')
            return error_set(error, "expected a comma before '%.200s' in the list of events", text);
    }
}

void spec_list_free(struct spec_list *list)
{
    ARRAY_EACH (spec, &list->specs) {
        free(spec->name);
        free(spec->suffix);
    }
    array_free(&list->specs);
}
