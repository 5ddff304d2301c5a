/* The frame and the stylesheet of every HTML report: one file, light or dark, that fetches nothing.
 *
 * Classes: card (a <section> or <details>), facts (a <dl>), badge, notice, legend, scroll, number,
 * and the tones strong, muted, good, bad and warning, which set `color`, so that an SVG shape takes
 * them with currentColor. Variables: --page, --card, --text, --muted, --line, --accent, --good,
 * --bad and --warning. */
#pragma once

#include <stdio.h>

/* Everything up to and including the page's <h1>. The style, which may be NULL, is added to the
 * common one. */
void html_page_begin(FILE *stream, const char *title, const char *style);
void html_page_end(FILE *stream);

/* <tag class="classes">text</tag>, with the text escaped; classes may be NULL. */
void html_element(FILE *stream, const char *tag, const char *classes, const char *text);

/* One entry of a <dl class="facts">; nothing for a NULL value. */
void html_fact(FILE *stream, const char *name, const char *value);
