#include "writers/text/escape.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void escape_html(FILE *stream, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    char *clean = text_to_printable(text);
    for (char *at = clean; *at; at++) {
        /* XML has no way to hold U+FFFE and U+FFFF. */
        if (text_starts_with(at, "\xef\xbf\xbe") || text_starts_with(at, "\xef\xbf\xbf"))
            at[2] = '\xbd';
        const char *found = strchr(special, *at);
        if (found)
            fputs(entities[found - special], stream);
        else
            putc(*at, stream);
    }
    free(clean);
}

void escape_csv(FILE *stream, const char *text)
{
    char *clean = text_to_utf8(text);
    char first = clean[strspn(clean, " \n")];
    bool formula = first && strchr("=+-@\t\r", first);
    /* Spreadsheets of some locales split at semicolons or tabs. */
    bool quoted = strpbrk(clean, ",\"\r\n;\t");
    if (quoted)
        putc('"', stream);
    if (formula)
        putc('\'', stream);
    for (const char *at = clean; *at; at++) {
        if (*at == '"')
            putc('"', stream);
        putc(*at, stream);
    }
    if (quoted)
        putc('"', stream);
    free(clean);
}

/* Whether the character at `at` would start or end some markup. */
static bool markdown_is_special(const char *text, const char *at)
{
    if (*at == '_')
        return at == text || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    if (*at == '-' || *at == '+')
        return at == text && (at[1] == ' ' || at[1] == '-');
    if (*at == '.' || *at == ')') {
        bool numbers_a_list = at > text && at == text + strspn(text, "0123456789") && at[1] == ' ';
        return numbers_a_list || (at - text >= 3 && text_starts_with(at - 3, "www."));
    }
    return strchr("\\`*[]|~#$@", *at) || text_starts_with(at, "://");
}

void escape_markdown(FILE *stream, const char *text)
{
    char *clean = text_to_printable(text);
    for (const char *at = clean; *at; at++) {
        if (strchr("<>&", *at)) {
            escape_html(stream, (char[]){*at, '\0'});
            continue;
        }
        if (markdown_is_special(clean, at))
            putc('\\', stream);
        putc(*at, stream);
    }
    free(clean);
}

void escape_terminal(FILE *stream, const char *text)
{
    char *clean = text_to_printable(text);
    fputs(clean, stream);
    free(clean);
}
