/* The file that `hot` or `threads` is given. */
#pragma once

#include "cli/output.h"
#include "pipeline/profile_file.h"

/* As profile_file_load, and prints the file's warnings. */
int profile_input_load(struct profile_file *file, const char *path,
                       const struct profile_request *request, struct error *error);

/* Only the table and HTML can show several benchmarks. */
int profile_input_check_outputs(const struct profile_file *file, const struct outputs *outputs,
                                struct error *error);

/* The command takes exactly one file. */
int profile_input_check_operands(const struct command *command, const string_list *operands,
                                 struct error *error);
