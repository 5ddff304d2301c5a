/* Pieces of a line of text, and the numbers in them, as any locale or spreadsheet writes them. */
#pragma once

#include "base/slice.h"

/* From the start of first to the end of last. */
struct slice field_span(struct slice first, struct slice last);

/* Ignores case. */
bool field_is(struct slice field, const char *text);
bool field_is_digits(struct slice field);

/* How many digits follow the field's last point or comma; 0 without one. */
size_t field_decimals(struct slice field);

/* A copy in which a doubled quote is single. The caller frees it. */
char *field_copy(struct slice field);

/* These give the number of fields, at most capacity. Quotes and blanks around a field are left out.
 * perf's "<not counted>" stays in one piece. */
size_t fields_split(const char *line, const char *separator, struct slice *fields, size_t capacity);
size_t fields_split_words(struct slice text, struct slice *fields, size_t capacity);

/* What a lone point or comma before three digits means, as in "1.234". */
enum notation {
    NOTATION_UNKNOWN,
    NOTATION_POINT,    /* a point starts the fraction and a comma groups */
    NOTATION_COMMA,    /* the reverse */
    NOTATION_WHOLE,    /* either groups */
    NOTATION_FRACTION, /* either starts the fraction */
};

enum numeral { NUMERAL_NONE, NUMERAL_READ, NUMERAL_AMBIGUOUS };

enum numeral field_number(struct slice field, enum notation notation, double *value);
bool field_is_number(struct slice field);

/* Undoes what terminals and web pages do to text: drops colour codes, and makes every kind of
 * space a plain one. */
void line_clean(char *line);

enum { HEAD_LINE_MAX_BYTES = 8192 };

/* Copies the first line of an input's head, cleaned, and moves past it. False at the end. */
bool head_line_next(const char **head, char line[HEAD_LINE_MAX_BYTES]);
