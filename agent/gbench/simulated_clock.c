/* Valgrind calls this in place of libc's clock_gettime, which it reads from the function's name.
 * Outside of Valgrind nothing calls it. */
#include "agent.h"

#include <time.h>

#if defined(__x86_64__) || defined(__aarch64__)
__attribute__((visibility("default"))) int
perfwrap__clock_gettime(clockid_t clock,
                        struct timespec *now) __asm__("_vgr00000ZZ_libcZdsoZa_clockZugettimeZa");

int perfwrap__clock_gettime(clockid_t clock, struct timespec *now)
{
    uint64_t time_ns = perfwrap__clock_ns;
    if (!time_ns)
        return (int)syscall(SYS_clock_gettime, clock, now);
    *now = (struct timespec){(time_t)(time_ns / 1000000000), (long)(time_ns % 1000000000)};
    return 0;
}
#endif
