/* Stands in for Google Benchmark's functions, in the platform's C++ calling convention. */
#include "linkage.h"
#include "rounds.h"

#include <errno.h>

#define HOOK(symbol) __asm__(HOOK_PREFIX symbol) __attribute__((visibility(HOOK_VISIBILITY)))
#define CALLER __builtin_return_address(0)

/* A benchmark may look at errno after it has paused the timer, or left its loop. */
#define KEEPING_ERRNO(statement)                                                                   \
    do {                                                                                           \
        int kept_errno = errno;                                                                    \
        statement;                                                                                 \
        errno = kept_errno;                                                                        \
    } while (0)

typedef void state_method(struct state *state);
typedef void skip_method(struct state *state, const void *message);
/* A function that returns a std::string is told where to construct it. */
typedef void *string_method(struct string *result, const void *object);

state_method perfwrap_gbench_start HOOK(HOOKED_START);
state_method perfwrap_gbench_finish HOOK(HOOKED_FINISH);
state_method perfwrap_gbench_pause HOOK(HOOKED_PAUSE);
state_method perfwrap_gbench_resume HOOK(HOOKED_RESUME);
skip_method perfwrap_gbench_error_chars HOOK(HOOKED_ERROR_CHARS);
skip_method perfwrap_gbench_error HOOK(HOOKED_ERROR);
skip_method perfwrap_gbench_skip HOOK(HOOKED_SKIP);

static void *original(enum original which, const void *caller)
{
    void *address;
    KEEPING_ERRNO(address = perfwrap_gbench_original(which, caller));
    return address;
}

static void timer_method_call(enum original which, const void *caller, struct state *state)
{
    state_method *method = (state_method *)original(which, caller);
    perfwrap_gbench_timer_use(true);
    method(state);
    perfwrap_gbench_timer_use(false);
}

void perfwrap_gbench_start(struct state *state)
{
    KEEPING_ERRNO(perfwrap_gbench_before_start(state, CALLER));
    timer_method_call(ORIGINAL_START, CALLER, state);
    perfwrap_gbench_after_start(state);
}

void perfwrap_gbench_finish(struct state *state)
{
    perfwrap_gbench_before_finish(state);
    timer_method_call(ORIGINAL_FINISH, CALLER, state);
    perfwrap_gbench_after_finish(state);
}

void perfwrap_gbench_pause(struct state *state)
{
    perfwrap_gbench_before_pause(state);
    timer_method_call(ORIGINAL_PAUSE, CALLER, state);
}

void perfwrap_gbench_resume(struct state *state)
{
    timer_method_call(ORIGINAL_RESUME, CALLER, state);
    perfwrap_gbench_after_resume(state);
}

static void skip_with(skip_method *method, struct state *state, const void *message)
{
    KEEPING_ERRNO(perfwrap_gbench_before_skip());
    method(state, message);
}

void perfwrap_gbench_error_chars(struct state *state, const void *message)
{
    skip_with(original(ORIGINAL_ERROR_CHARS, CALLER), state, message);
}

void perfwrap_gbench_error(struct state *state, const void *message)
{
    skip_with(original(ORIGINAL_ERROR, CALLER), state, message);
}

void perfwrap_gbench_skip(struct state *state, const void *message)
{
    skip_with(original(ORIGINAL_SKIP, CALLER), state, message);
}

#if defined(__aarch64__)
/* Here the result's address travels in x8, which C cannot name. "hint 34" is a landing pad. */
__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".globl " HOOK_PREFIX HOOKED_NAME "\n"
        ".type " HOOK_PREFIX HOOKED_NAME ", %function\n" HOOK_PREFIX HOOKED_NAME ":\n"
        "hint 34; mov x1, x0; mov x0, x8; b perfwrap_gbench_name\n"
        ".globl perfwrap_gbench_call_string\n"
        ".hidden perfwrap_gbench_call_string\n"
        "perfwrap_gbench_call_string:\n"
        "hint 34; mov x8, x0; mov x0, x1; mov x16, x2; br x16\n"
        ".popsection");
void perfwrap_gbench_call_string(struct string *result, const void *object, string_method *method);
string_method perfwrap_gbench_name __attribute__((used, visibility("hidden")));
#else
static void perfwrap_gbench_call_string(struct string *result, const void *object,
                                        string_method *method)
{
    method(result, object);
}
string_method perfwrap_gbench_name HOOK(HOOKED_NAME);
#endif

/* On i386 the callee would also have to pop the result's address. */
#if !defined(__i386__)
void *perfwrap_gbench_name(struct string *result, const void *object)
{
    perfwrap_gbench_call_string(result, object, original(ORIGINAL_NAME, CALLER));
    perfwrap_gbench_named(result, object);
    return result;
}
#endif
