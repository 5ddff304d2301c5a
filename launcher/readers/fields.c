#include "readers/fields.h"

#include "base/array.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <strings.h>
#include <sys/param.h>

enum { NUMERAL_MAX_BYTES = 96, EXACT_DIGITS = 15 };

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

struct slice field_span(struct slice first, struct slice last)
{
    return slice_between(first.text, slice_end(last));
}

bool field_is(struct slice field, const char *text)
{
    return field.size == strlen(text) &&
           (!field.size || !strncasecmp(field.text, text, field.size));
}

bool field_is_digits(struct slice field)
{
    for (size_t i = 0; i < field.size; i++)
        if (!is_digit(field.text[i]))
            return false;
    return field.size > 0;
}

size_t field_decimals(struct slice field)
{
    size_t start = field.size;
    while (start && is_digit(field.text[start - 1]))
        start--;
    bool marked = start && (field.text[start - 1] == '.' || field.text[start - 1] == ',');
    return marked ? field.size - start : 0;
}

char *field_copy(struct slice field)
{
    char *copy = xcalloc(field.size + 1, 1), *end = copy;
    for (size_t i = 0; i < field.size; i++) {
        *end++ = field.text[i];
        i += field.text[i] == '"' && i + 1 < field.size && field.text[i + 1] == '"';
    }
    return copy;
}

static const char *quote_find_end(const char *opening)
{
    const char *at = strchr(opening + 1, '"');
    while (at && at[1] == '"')
        at = strchr(at + 2, '"');
    return at;
}

static const char *placeholder_skip(const char *at)
{
    const char *end = *at == '<' && strncmp(at, "<not ", 5) == 0 ? strchr(at, '>') : NULL;
    return end ? end : at;
}

size_t fields_split(const char *line, const char *separator, struct slice *fields, size_t capacity)
{
    size_t count = 0, step = strlen(separator);
    const char *at = line + strspn(line, " ");
    while (count < capacity) {
        while (*at == ' ' && *separator != ' ')
            at++;
        const char *closing = *at == '"' ? quote_find_end(at) : NULL;
        const char *from = closing ? closing : placeholder_skip(at);
        const char *stop = step == 1 ? strchr(from, *separator) : strstr(from, separator);
        struct slice field = {at, stop ? (size_t)(stop - at) : strlen(at)};
        field = slice_trim(field);
        if (closing && closing == field.text + field.size - 1)
            field = slice_trim((struct slice){at + 1, field.size - 2});
        fields[count++] = field;
        if (!stop)
            break;
        at = stop + step;
    }
    return count;
}

size_t fields_split_words(struct slice text, struct slice *fields, size_t capacity)
{
    const char *at = text.text, *end = at + text.size;
    size_t count = 0;
    while (count < capacity) {
        while (at < end && isblank((unsigned char)*at))
            at++;
        if (at == end)
            break;
        const char *start = at, *last = placeholder_skip(at);
        for (at = last < end ? last : at; at < end && !isblank((unsigned char)*at);)
            at++;
        fields[count++] = slice_between(start, at);
    }
    return count;
}

/* Copies the field with each locale's mark as one byte: '.', ',' or, if it only groups, ' '. */
static bool marks_simplify(struct slice field, char *simple)
{
    static const char *const marks[][2] = {
        {"'", " "},      {"\u2019", " "}, /* Swiss */
        {"\u066C", " "}, {"\u066B", "."}, /* Arabic */
        {"\xA0", " "}, /* the no-break space of 8-bit locales; line_clean replaces UTF-8's */
    };
    for (const char *at = field.text; at < slice_end(field); simple++) {
        size_t size = 1;
        *simple = *at;
        for (size_t i = 0; !strchr("0123456789., eE+-", *simple); i++) {
            if (i == COUNT_OF(marks))
                return false;
            size = strlen(marks[i][0]);
            if (slice_starts_with(slice_between(at, slice_end(field)), marks[i][0]))
                *simple = marks[i][1][0];
        }
        at += size;
    }
    *simple = '\0';
    return true;
}

/* Finds the mark that starts the fraction in digits, which end at end; end itself without one. */
static enum numeral fraction_find(char *digits, char *end, enum notation notation, char **fraction)
{
    char *last = end;
    while (last > digits && is_digit(last[-1]))
        last--;
    *fraction = end;
    if (last-- == digits || *last == ' ' || memchr(digits, *last, (size_t)(last - digits)))
        return NUMERAL_READ;
    size_t before = (size_t)(last - digits), after = (size_t)(end - last) - 1;
    bool alone = strspn(digits, "0123456789") == before;
    /* A few locales group by four. */
    size_t group = after == 4 && notation == NOTATION_WHOLE && *last == ',' ? 4 : 3;
    bool could_group = alone && before >= 1 && before <= group && after == group && *digits != '0';
    if (could_group && notation == NOTATION_UNKNOWN)
        return NUMERAL_AMBIGUOUS;
    if (!could_group || notation == NOTATION_FRACTION ||
        notation == (*last == '.' ? NOTATION_POINT : NOTATION_COMMA))
        *fraction = last;
    return NUMERAL_READ;
}

/* India groups by two, but for the last three digits. */
static bool groups_valid(const char *digits, const char *end)
{
    const char *at = digits + strspn(digits, "0123456789");
    if (at < end && (at == digits || at - digits > 4))
        return false;
    for (char mark = *at; at < end;) {
        size_t size = strspn(at + 1, "0123456789");
        if (*at != mark || size > 4 || size < (at + size + 1 < end ? 2 : 3))
            return false;
        at += size + 1;
    }
    return true;
}

static enum numeral numeral_read(struct slice field, enum notation notation, double *value)
{
    char text[NUMERAL_MAX_BYTES], *fraction, *stop;
    if (field.size >= sizeof text || !marks_simplify(field, text))
        return NUMERAL_NONE;
    char *digits = text + (*text == '-' || *text == '+');
    char *end = digits + strspn(digits, "0123456789., ");
    if (fraction_find(digits, end, *end ? NOTATION_FRACTION : notation, &fraction) != NUMERAL_READ)
        return NUMERAL_AMBIGUOUS;
    if (!groups_valid(digits, fraction))
        return NUMERAL_NONE;
    char *to = digits;
    for (const char *from = digits; *from; from++)
        if (from >= fraction || is_digit(*from))
            *to++ = from == fraction && from < end ? '.' : *from;
    *to = '\0';
    *value = strtod(text, &stop);
    return stop > text && !*stop && isfinite(*value) ? NUMERAL_READ : NUMERAL_NONE;
}

enum numeral field_number(struct slice field, enum notation notation, double *value)
{
    if (!field.size || !(is_digit(field.text[0]) || strchr("+-.", field.text[0])))
        return NUMERAL_NONE;
    /* Nearly all numbers are plain and short, and so exact as an integer over a power of ten. */
    uint64_t digits = 0, divisor = 0;
    size_t at = 0;
    for (; at < field.size && at < EXACT_DIGITS; at++) {
        if (is_digit(field.text[at])) {
            digits = digits * 10 + (uint64_t)(field.text[at] - '0');
            divisor *= 10;
        } else if (field.text[at] == '.' && at && !divisor) {
            divisor = 1;
        } else {
            break;
        }
    }
    if (at < field.size || divisor == 1000)
        return numeral_read(field, notation, value);
    *value = (double)digits / (double)(divisor ? divisor : 1);
    return NUMERAL_READ;
}

bool field_is_number(struct slice field)
{
    double value;
    return field_number(field, NOTATION_FRACTION, &value) != NUMERAL_NONE;
}

/* The size of the no-break or thin space at the start of text, or 0. */
static size_t space_size(const char *text)
{
    static const char *const spaces[] = {"\u00A0", "\u202F", "\u2009", "\u2007"};
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (text_starts_with(text, spaces[i]))
            return strlen(spaces[i]);
    return 0;
}

void line_clean(char *line)
{
    char *to = line + strcspn(line, "\033\xC2\xE2");
    for (const char *from = to; *from;) {
        size_t size = space_size(from);
        if (from[0] == '\033' && from[1] == '[') {
            from += 2 + strspn(from + 2, "0123456789;?");
            from += isalpha((unsigned char)*from) != 0;
        } else {
            *to++ = size ? ' ' : *from;
            from += size ? size : 1;
        }
    }
    *to = '\0';
}

bool head_line_next(const char **head, char line[HEAD_LINE_MAX_BYTES])
{
    size_t size = strcspn(*head, "\n");
    *(char *)mempcpy(line, *head, MIN(size, HEAD_LINE_MAX_BYTES - 1)) = '\0';
    line_clean(line);
    *head += size + strspn(*head + size, "\n");
    return size || **head;
}
