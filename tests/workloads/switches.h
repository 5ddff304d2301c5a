/* A known number of voluntary context switches. */
#pragma once

#include <sys/resource.h>
#include <unistd.h>

static inline long voluntary_switches(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* A sleep is no switch if its timer expires before the thread leaves its CPU, so this counts. */
static inline void sleeps(long count)
{
    for (long goal = voluntary_switches() + count; voluntary_switches() < goal;)
        usleep(500);
}
