#include "readers/results/json_outline.h"

#include "base/text.h"

struct scanner {
    const char *at;
    size_t lines;
    long depth;
};

/* Passes the next bracket, comma or whole string, and gives its start; NULL at the end. */
static const char *token_next(struct scanner *scanner)
{
    const char *token = NULL, *at = scanner->at;
    for (bool in_string = false; *at && (in_string || !token); at++) {
        scanner->lines += *at == '\n';
        if (in_string) {
            in_string = *at != '"';
            at += *at == '\\' && (at[1] == '"' || at[1] == '\\');
            continue;
        }
        int step = (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        in_string = *at == '"';
        scanner->depth += step;
        token = step || in_string || *at == ',' ? at : NULL;
    }
    scanner->at = at;
    return token;
}

static bool list_enter(struct scanner *scanner)
{
    bool wanted = true;
    for (const char *token; (token = token_next(scanner)) && scanner->depth > 0;) {
        if (wanted && *token == '[')
            return true;
        wanted = scanner->depth == 1 && text_starts_with(token, "\"benchmarks\"");
    }
    return false;
}

static struct json_span entry_begin(struct scanner *scanner)
{
    while (*scanner->at && strchr(" \t\n", *scanner->at))
        scanner->lines += *scanner->at++ == '\n';
    return (struct json_span){{scanner->at, 0}, scanner->lines};
}

json_span_list json_outline_entries(const char *text)
{
    json_span_list entries = {0};
    struct scanner scanner = {text};
    if (!list_enter(&scanner))
        return entries;
    long depth = scanner.depth;
    struct json_span entry = entry_begin(&scanner);
    for (const char *token; *entry.slice.text != ']' || entries.count;) {
        if (!(token = token_next(&scanner)))
            break;
        if (scanner.depth > depth || (scanner.depth == depth && *token != ','))
            continue;
        entry.slice.size = (size_t)(token - entry.slice.text);
        *array_push(&entries) = entry;
        if (scanner.depth < depth && *token == ']')
            return entries;
        if (scanner.depth < depth)
            break;
        entry = entry_begin(&scanner);
    }
    array_free(&entries);
    return (json_span_list){0};
}

char *json_outline_skeleton(const char *text, const json_span_list *entries)
{
    const char *cut = slice_end(entries->items->slice),
               *rest = slice_end(array_last(entries)->slice);
    size_t kept = (size_t)(cut - text), rest_size = strlen(rest) + 1;
    size_t lines = slice_count(slice_between(cut, rest), '\n');
    char *skeleton = xcalloc(kept + lines + rest_size, 1);
    memcpy(skeleton, text, kept);
    memset(skeleton + kept, '\n', lines);
    memcpy(skeleton + kept + lines, rest, rest_size);
    return skeleton;
}
