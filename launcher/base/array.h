/* Growable arrays. A zeroed one is empty; pushing moves the items, so pointers to them expire. */
#pragma once

#include "base/alloc.h"

#include <stdbool.h>

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define ARRAY_EACH(item, array)                                                                    \
    for (__typeof__(*(array)->items) *item = (array)->items;                                       \
         item && item < (array)->items + (array)->count; item++)

/* Appends a zeroed item and returns its address. */
#define array_push(array)                                                                          \
    ((array)->items =                                                                              \
         array_grow((array)->items, (array)->count, &(array)->capacity, sizeof *(array)->items),   \
     &(array)->items[(array)->count++])

#define array_last(array) (&(array)->items[(array)->count - 1])

#define array_free(array)                                                                          \
    (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))

NEVER_NULL void *array_grow(void *items, size_t count, size_t *capacity, size_t size);

/* Strings that the list owns. */
typedef ARRAY(char *) string_list;

void string_list_add(string_list *list, const char *text);
void string_list_addf(string_list *list, const char *format, ...) PRINTF_LIKE(2, 3);
bool string_list_has(const string_list *list, const char *text);
/* Appends the pieces of text between separators; empty pieces are kept. */
void string_list_split(string_list *list, const char *text, char separator);
char *string_list_join(const string_list *list, const char *separator);
/* Joins the strings and frees the list. */
char *string_list_take_joined(string_list *list, const char *separator);
void string_list_free(string_list *list);
