/* What `hot` and `threads` share: reading a result and choosing among its benchmarks. */
#pragma once

#include "base/input.h"
#include "cli/output.h"
#include "model/result.h"

struct benchmark_contents {
    const char *contents; /* "samples" */
    const char *flag;     /* of `run`, that records them */
    bool (*has)(const struct benchmark *benchmark);
};

/* A zeroed one is empty. */
struct benchmark_choice {
    struct result result;
    ARRAY(struct benchmark *) benchmarks;
};

/* Reads the result, prints its warnings, and chooses the benchmarks that have such contents and,
 * unless it is NULL, that name, with or without their parameters. It is an error if none does. */
int benchmark_choice_load(struct benchmark_choice *choice, struct input *input,
                          const struct benchmark_contents *kind, const char *name,
                          struct error *error);

/* Only the table and HTML can show several benchmarks. */
int benchmark_choice_check_outputs(const struct benchmark_choice *choice,
                                   const struct outputs *outputs, struct error *error);

void benchmark_choice_free(struct benchmark_choice *choice);

/* The one operand of the command. */
int benchmark_choice_check_operands(const struct command *command, const string_list *operands,
                                    struct error *error);

/* Prints the warnings, each after the input's name, and frees them. */
void benchmark_choice_warn(const struct input *input, string_list *warnings);
