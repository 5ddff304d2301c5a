#include "base/array.h"

#include <string.h>

void *array_grow(void *items, size_t count, size_t *capacity, size_t size)
{
    if (count >= *capacity) {
        *capacity = count ? count * 2 : 1;
        items = xrealloc(items, *capacity, size);
    }
    memset((char *)items + count * size, 0, size);
    return items;
}

void string_list_add(string_list *list, const char *text)
{
    *array_push(list) = xstrdup(text);
}

void string_list_addf(string_list *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    *array_push(list) = text;
}

bool string_list_has(const string_list *list, const char *text)
{
    ARRAY_EACH (item, list)
        if (strcmp(*item, text) == 0)
            return true;
    return false;
}

void string_list_split(string_list *list, const char *text, char separator)
{
    for (;;) {
        const char *end = strchrnul(text, separator);
        *array_push(list) = xstrndup(text, (size_t)(end - text));
        if (!*end)
            return;
        text = end + 1;
    }
}

char *string_list_join(const string_list *list, const char *separator)
{
    size_t size = 1;
    ARRAY_EACH (item, list)
        size += strlen(*item) + strlen(separator);
    char *joined = xcalloc(size, 1), *end = joined;
    ARRAY_EACH (item, list)
        end = stpcpy(stpcpy(end, item == list->items ? "" : separator), *item);
    return joined;
}

char *string_list_take_joined(string_list *list, const char *separator)
{
    char *joined = string_list_join(list, separator);
    string_list_free(list);
    return joined;
}

void string_list_free(string_list *list)
{
    ARRAY_EACH (item, list)
        free(*item);
    array_free(list);
}
