/* The text of perf script, through to the formats of hot. */
#include "fuzz.h"
#include "readers/perf_script/perf_script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct perf_script_request request = {size % 7 ? NULL : "cycles", .addresses = size % 2};
    struct input input;
    struct error error;
    string_list warnings = {0};
    struct profile *profile = NULL;
    if (input_open(&input, memory_file(data, size), &error) == 0)
        profile = perf_script_read(&input, &request, &warnings, &error);
    if (profile)
        fuzz_profile_use(profile, NAN);
    profile_free(profile);
    string_list_free(&warnings);
    input_close(&input);
    return 0;
}
