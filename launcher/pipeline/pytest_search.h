/* pytest runs benchmarks without being told to, so only its test files tell whether it does. */
#pragma once

#include "base/array.h"

/* Whether a test that the command names, or else one in the working directory, takes the fixture of
 * pytest-benchmark. */
bool pytest_has_benchmarks(const string_list *command);
