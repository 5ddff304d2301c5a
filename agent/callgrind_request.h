/* Valgrind's client requests: instructions that do nothing on a CPU, and that Valgrind takes as a
 * call to itself. They are part of its stable interface, so building needs none of its headers. */
#pragma once

#include <stdint.h>

enum callgrind_request {
    REQUEST_IS_RUNNING = 0x1001,
    REQUEST_MONITOR_COMMAND = 0x1202,
    REQUEST_DUMP_THREAD = 'C' << 24 | 'T' << 16,
    REQUEST_TOGGLE_COLLECTION = REQUEST_DUMP_THREAD + 2,
    REQUEST_START_INSTRUMENTATION = REQUEST_DUMP_THREAD + 4,
};

/* words are the request and its five arguments. Gives 0 outside of Valgrind. */
static inline __attribute__((always_inline)) uintptr_t callgrind_request(const uintptr_t words[6])
{
#if defined(__x86_64__)
    uintptr_t answer = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi;"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
#elif defined(__aarch64__)
    register uintptr_t answer __asm__("x3") = 0;
    register const uintptr_t *request __asm__("x4") = words;
    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61;"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(request)
                     : "cc", "memory");
#else
    uintptr_t answer = 0;
    (void)words;
#endif
    return answer;
}

#define CALLGRIND_REQUEST(request, argument)                                                       \
    callgrind_request((const uintptr_t[6]){request, (uintptr_t)(argument)})
