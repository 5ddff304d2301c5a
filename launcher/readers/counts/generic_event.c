#include "readers/counts/generic_event.h"

#include "base/array.h"
#include "model/event_name.h"

#include <string.h>
#include <strings.h>

bool generic_event_is(const char *canonical)
{
    static const char *const events[] = {
        "task-clock",    "cpu-clock",        "context-switches", "cpu-migrations",
        "page-faults",   "minor-faults",     "major-faults",     "cycles",
        "ref-cycles",    "bus-cycles",       "instructions",     "branches",
        "branch-misses", "cache-references", "cache-misses",     "duration_time",
    };
    static const char *const families[] = {
        "stalled-cycles-", "L1-dcache-", "L1-icache-", "LLC-", "dTLB-", "iTLB-", "branch-load",
    };
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (event_name_is(canonical, events[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (strncasecmp(canonical, families[i], strlen(families[i])) == 0)
            return true;
    return false;
}
