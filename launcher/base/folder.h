/* The folders of sysfs and tracefs. */
#pragma once

#include "base/array.h"

/* Appends the names in the folder at a formatted path, sorted, without those that start with a dot.
 * Returns 0 or -errno. */
int folder_list(string_list *names, const char *format, ...) PRINTF_LIKE(2, 3);
