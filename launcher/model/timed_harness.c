#include "model/timed_harness.h"

const char *timed_harness_in_command(const string_list *command)
{
    return string_list_has(command, "-bench") ? "Go" : NULL;
}

const char *timed_harness_remedy(const char *name)
{
    (void)name;
    return "mark its benchmarks, or give it a fixed number of iterations";
}
