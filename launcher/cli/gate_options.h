/* The options that set a comparison's gate. */
#pragma once

#include "cli/options.h"

/* Their offsets lie in struct gate_rules. */
extern const struct option_spec gate_options[];
