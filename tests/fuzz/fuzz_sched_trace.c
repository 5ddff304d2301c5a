/* Scheduler traces, through to the formats of threads. */
#include "fuzz.h"
#include "readers/sched_trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int64_t edge_ns = size % 3 ? 0 : 3000000;
    struct input input;
    struct error error;
    string_list warnings = {0};
    struct thread_states *states = NULL;
    if (input_open(&input, memory_file(data, size), &error) == 0)
        states = sched_trace_read(&input, time_range_from(edge_ns, edge_ns), &warnings, &error);
    if (states)
        fuzz_states_use(states);
    thread_states_free(states);
    string_list_free(&warnings);
    input_close(&input);
    return 0;
}
