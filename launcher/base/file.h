/* Reads small files and folders, such as those of /proc and /sys, and closes descriptors. */
#pragma once

#include "base/array.h"

/* The first mebibyte of the file at a formatted path, without white space at its end. NULL, with
 * errno set, where it cannot be read. */
char *file_read(const char *format, ...) PRINTF_LIKE(1, 2);

/* Appends the names in the folder at a formatted path, sorted, without those that start with a dot.
 * Returns 0 or -errno. */
int folder_list(string_list *names, const char *format, ...) PRINTF_LIKE(2, 3);

/* Closes *fd unless it is negative, and sets it to -1. */
void fd_close(int *fd);
