/* What Valgrind's log of one process says went wrong. */
#pragma once

#include <stdbool.h>

/* A warning with the remedy, which the caller frees, or NULL. */
char *valgrind_log_explain(const char *log);

/* Whether the trouble is one that the process may have got over, as by catching a signal. */
bool valgrind_log_is_harmless(const char *log);
