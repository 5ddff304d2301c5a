/* Work whose instructions are known by construction: each unit is 1,000 of them. */
#pragma once

/* Two instructions a turn, and a few around them. */
#define SPIN(units)                                                                                \
    do {                                                                                           \
        long turns = (units)*500;                                                                  \
        __asm__ volatile(SPIN_LOOP : "+r"(turns) : : "cc", "memory");                              \
    } while (0)

#if defined(__aarch64__)
#define SPIN_LOOP "1: subs %0, %0, #1; b.ne 1b"
#else
#define SPIN_LOOP "1: dec %0; jnz 1b"
#endif
