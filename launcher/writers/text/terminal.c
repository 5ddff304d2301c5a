#include "writers/text/terminal.h"

#include "base/text.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool terminal_has_color(FILE *stream)
{
    const char *no_color = getenv("NO_COLOR");
    return !(no_color && *no_color) && !text_equal(getenv("TERM"), "dumb") &&
           isatty(fileno(stream));
}

const char *terminal_tone(enum tone tone)
{
    static const char *const sequences[] = {"\033[0m",  "\033[1m",  "\033[2m",
                                            "\033[32m", "\033[31m", "\033[33m"};
    return sequences[tone];
}

size_t terminal_width(FILE *stream)
{
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) < 0)
        return 0;
    return size.ws_col ? size.ws_col : TERMINAL_COLUMNS;
}

/* A character's columns go to its first byte. From U+3000 on, most characters take two. */
static size_t byte_width(unsigned char byte)
{
    return byte >= 0xe3 ? 2 : (byte & 0xc0) != 0x80;
}

size_t terminal_text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += byte_width((unsigned char)*text);
    return width;
}

/* The end of the line that starts at text: the last space that fits, or the middle of a word that
 * is longer than a line. A command in backquotes is one word, if a line can hold it. */
static const char *line_end(const char *text, size_t columns)
{
    const char *space = NULL, *quoted_space = NULL, *closing = NULL, *at = text;
    for (size_t used = 0; *at; at++) {
        if (*at == '`')
            closing = at == closing ? NULL : strchr(at + 1, '`');
        if (*at == ' ' && at > text)
            *(closing ? &quoted_space : &space) = at;
        used += byte_width((unsigned char)*at);
        if (used > columns)
            return space ? space : quoted_space ? quoted_space : at;
    }
    return at;
}

void terminal_paragraph(FILE *stream, enum tone tone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments), *clean = text_to_printable(text);
    va_end(arguments);

    bool color = tone != TONE_PLAIN && terminal_has_color(stream);
    size_t first_indent = strspn(format, " "), indent = first_indent;
    for (const char *line = clean + indent; *line; indent = first_indent + 2) {
        const char *end = line_end(line, TERMINAL_COLUMNS - indent);
        fprintf(stream, "%*s%s%.*s%s\n", (int)indent, "", color ? terminal_tone(tone) : "",
                (int)(end - line), line, color ? terminal_tone(TONE_PLAIN) : "");
        line = end + strspn(end, " ");
    }
    free(clean);
    free(text);
}
