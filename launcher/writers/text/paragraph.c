#include "writers/text/paragraph.h"

#include "writers/text/escape.h"
#include "writers/text/html_page.h"

#include <string.h>

void paragraph_print(FILE *stream, enum grid_style style, enum tone tone, const char *format, ...)
{
    static const char *const classes[] = {NULL, "strong", "legend", "good", "notice bad", "notice"};
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    const char *words = text + strspn(text, " ");
    if (style == GRID_HTML) {
        html_element(stream, "p", classes[tone], words);
    } else if (style == GRID_MARKDOWN) {
        fputs(tone == TONE_BAD || tone == TONE_WARNING ? "> " : "", stream);
        escape_markdown(stream, words);
        fputs("\n\n", stream);
    } else {
        terminal_paragraph(stream, tone, (int)strspn(format, " "), words);
    }
    free(text);
}
