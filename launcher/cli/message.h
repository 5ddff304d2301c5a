/* Messages on standard error. Control characters are written as \xNN. */
#pragma once

#include "base/alloc.h"

void message_error(const char *format, ...) PRINTF_LIKE(1, 2);
void message_warning(const char *format, ...) PRINTF_LIKE(1, 2);
