/* The outputs of the commands that give a result. Their option group is
 * {"Output", result_output_options, offsetof(struct settings, outputs)}, and they call
 * outputs_prepare with result_formats. */
#pragma once

#include "cli/output.h"
#include "writers/result/formats.h"

extern const struct option_spec result_output_options[];

/* Summarises the result, coarsens it if its JSON could not be read back, and writes it to each
 * output. Returns 0, or -1 after it has printed the errors. */
int result_output_write(const struct outputs *outputs, struct result *result);
