/* For tests of --delay and --length, which learn from the workload when it did what. */
#pragma once

#include <stdio.h>
#include <time.h>
#include <unistd.h>

static inline long long monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Takes steps 1 to 60, at least 10 ms apart, and prints the time before and after each. */
static inline void steps_run(void (*step)(long number))
{
    for (long number = 1; number <= 60; number++) {
        long long before_ns = monotonic_ns();
        step(number);
        printf("%lld %lld\n", before_ns, monotonic_ns());
        usleep(10000);
    }
}
