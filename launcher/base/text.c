#include "base/text.h"

#include "base/array.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

char *text_trim(char *text)
{
    text += strspn(text, " \t\r\n");
    size_t length = strlen(text);
    while (length && strchr(" \t\r\n", text[length - 1]))
        text[--length] = '\0';
    return text;
}

void text_cut(char *text, size_t max_bytes)
{
    size_t length = strnlen(text, max_bytes);
    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    text[length] = '\0';
}

/* The length of the character at text, or 0 where the bytes are not UTF-8. */
static size_t character_decode(const char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (*code < 0x80)
        return 1;
    if (*code < 0xc0 || *code >= 0xf8)
        return 0;
    size_t length = *code < 0xe0 ? 2 : *code < 0xf0 ? 3 : 4;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

static char *text_clean(const char *text, bool escape_controls)
{
    char *clean = xcalloc(strlen(text) + 1, 4), *end = clean;
    while (*text) {
        uint32_t code;
        size_t length = character_decode(text, &code);
        if (!length)
            end = stpcpy(end, "\xef\xbf\xbd");
        else if (escape_controls && (code < 0x20 || (code >= 0x7f && code < 0xa0)))
            end += snprintf(end, 5, "\\x%02x", code);
        else
            end = mempcpy(end, text, length);
        text += length ? length : 1;
    }
    return xrealloc(clean, (size_t)(end - clean) + 1, 1);
}

char *text_to_utf8(const char *text)
{
    return text_clean(text, false);
}

char *text_to_printable(const char *text)
{
    return text_clean(text, true);
}

int choice_parse(const char *const *choices, const char *word, struct error *error)
{
    for (int i = 0; choices[i]; i++)
        if (strcmp(word, choices[i]) == 0)
            return i;
    string_list names = {0};
    for (int i = 0; choices[i]; i++)
        string_list_add(&names, choices[i]);
    char *known = string_list_take_joined(&names, ", ");
    error_format(error, "'%s' is not one of %s", word, known);
    free(known);
    return -1;
}

/* Levenshtein's distance, ignoring case; b is shorter than the row. */
static size_t edit_distance(const char *a, const char *b, size_t *row)
{
    size_t length = strlen(b);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t swap = tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
            size_t cost = MIN(diagonal + swap, MIN(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = cost;
        }
    }
    return row[length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    size_t row[sizeof suggestion->best], length = strlen(suggestion->word);
    if (length >= sizeof suggestion->best || strlen(candidate) >= sizeof suggestion->best)
        return;
    size_t distance = edit_distance(suggestion->word, candidate, row);
    if (distance > MAX(2, length / 3) || (suggestion->best[0] && distance >= suggestion->distance))
        return;
    snprintf(suggestion->best, sizeof suggestion->best, "%s", candidate);
    suggestion->distance = distance;
}
