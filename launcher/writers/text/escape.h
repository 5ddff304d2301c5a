/* Escapes text for each output format. In all of them, bytes that are not UTF-8 become U+FFFD. */
#pragma once

#include <stdio.h>

/* For HTML and XML, in content and in quoted attributes. Control characters are shown as \xNN. */
void escape_html(FILE *stream, const char *text);

/* One whole field, quoted where needed. What a spreadsheet would take for a formula gets an
 * apostrophe in front. */
void escape_csv(FILE *stream, const char *text);

/* For running text and table cells of GitHub's Markdown. */
void escape_markdown(FILE *stream, const char *text);

/* Escapes for HTML or Markdown, with a <wbr> wherever a line may break inside a long word. */
void escape_with_breaks(FILE *stream, const char *text, void (*escape)(FILE *, const char *));

/* Control characters are shown as \xNN. */
void escape_terminal(FILE *stream, const char *text);
