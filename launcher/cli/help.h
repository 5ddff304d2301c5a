/* The text of --help. */
#pragma once

#include "cli/options.h"

void help_print_command(const struct command *command);

/* The list of commands ends with NULL. */
void help_print_overview(const struct command *const *commands);

/* Names the subcommand that the word most resembles, if any, on standard error. */
void help_suggest_subcommand(const struct command *const *commands, const char *word);

/* "-e, --events EVENTS". The caller frees it. */
char *help_option_synopsis(const struct option_spec *option);
