#include "readers/sched_trace.h"

#include "base/number.h"
#include "base/text.h"
#include "readers/bad_lines.h"

#include <ctype.h>

#define SPACES " \t"
#define DIGITS "0123456789"

/* A thread enters the state at start_ns. */
struct stay {
    int64_t start_ns, end_ns;
    uint32_t cpu;
    int32_t tid;
    const char *name;
    enum thread_state state;
};

enum line_kind { LINE_OTHER, LINE_DAMAGED, LINE_STAY };

/* These read a field and the white space after it. */

static bool field_end(char **at, char *end)
{
    bool whole = end > *at && (!*end || strchr(SPACES, *end));
    *at = end + strspn(end, SPACES);
    return whole;
}

static bool integer_take(char **at, int64_t least, int64_t most, int64_t *value)
{
    char *end = *at;
    if (isdigit((unsigned char)end[*end == '-']))
        *value = strtoll(*at, &end, 10);
    return field_end(at, end) && *value >= least && *value <= most;
}

static bool microseconds_take(char **at, int64_t *time_ns)
{
    /* Small enough for the sum of two to fit. */
    const int64_t most_us = INT64_MAX / 2 / NS_PER_US - 1;
    char *end = *at + strspn(*at, DIGITS);
    int64_t whole_us = strtoll(*at, NULL, 10);
    if (end == *at || whole_us > most_us)
        return false;
    *time_ns = whole_us * NS_PER_US;
    if (*end == '.')
        for (int64_t step_ns = NS_PER_US / 10; isdigit((unsigned char)*++end); step_ns /= 10)
            *time_ns += (*end - '0') * step_ns;
    return field_end(at, end);
}

static bool state_take(char **at, enum thread_state *state)
{
    char letter = **at;
    *state = letter == 'R' ? THREAD_RUNNING : letter == 'Q' ? THREAD_QUEUED : THREAD_SLEEPING;
    return letter && strchr("RQSX", letter) && field_end(at, *at + 1);
}

/* `tid state duration`; anything may follow. */
static bool ending_parse(char *at, struct stay *stay)
{
    int64_t tid, duration_ns;
    if (!integer_take(&at, INT32_MIN, INT32_MAX, &tid) || !state_take(&at, &stay->state) ||
        !microseconds_take(&at, &duration_ns))
        return false;
    stay->tid = (int32_t)tid;
    stay->end_ns = stay->start_ns + duration_ns;
    return true;
}

/* Two numbers, and later a colon before a digit. */
static bool line_resembles_stay(const char *line)
{
    const char *at = line;
    for (int field = 0; field < 2; field++) {
        size_t digits = strspn(at, DIGITS ".-");
        if (!digits || !strspn(at + digits, SPACES))
            return false;
        at += digits + strspn(at + digits, SPACES);
    }
    return strchr(at, ':');
}

/* A name can hold colons, so the last one that the other fields follow is the one. */
static enum line_kind line_parse(char *line, struct stay *stay)
{
    char *start = line + strspn(line, SPACES), *name = start;
    int64_t cpu;
    if (microseconds_take(&name, &stay->start_ns) && integer_take(&name, 0, THREAD_CPU_MAX, &cpu))
        for (char *colon = name + strlen(name); colon-- > name;) {
            if (*colon != ':' || !ending_parse(colon + 1, stay))
                continue;
            *colon = '\0';
            stay->name = text_trim(name);
            stay->cpu = (uint32_t)cpu;
            return LINE_STAY;
        }
    return line_resembles_stay(start) ? LINE_DAMAGED : LINE_OTHER;
}

/* A thread goes by its last name. Each CPU has an idle task of its own with the tid 0, so there the
 * name tells them apart. */
static struct thread_times *thread_get(struct thread_states *states, const struct stay *stay)
{
    struct thread_times *thread = thread_states_get(states, stay->tid, stay->tid ? "" : stay->name);
    if (strcmp(thread->name, stay->name) != 0)
        xreplace(&thread->name, stay->name);
    return thread;
}

static void stay_count(struct thread_states *states, const struct stay *stay, int64_t from_ns,
                       int64_t to_ns)
{
    if (stay->start_ns >= to_ns || (stay->start_ns < from_ns && stay->end_ns <= from_ns))
        return;
    int64_t start_ns = stay->start_ns > from_ns ? stay->start_ns : from_ns;
    int64_t end_ns = stay->end_ns < to_ns ? stay->end_ns : to_ns;
    struct thread_times *thread = thread_get(states, stay);
    thread_times_add(thread, stay->state, end_ns - start_ns);
    if (stay->state == THREAD_RUNNING)
        thread_times_add_runs(thread, stay->cpu, 1);
}

struct extent {
    int64_t first_ns, last_ns; /* of all the stays; the first is the later while there are none */
    struct bad_lines damage;
};

static void extent_widen(struct extent *extent, const struct stay *stay)
{
    if (stay->start_ns < extent->first_ns)
        extent->first_ns = stay->start_ns;
    if (stay->end_ns > extent->last_ns)
        extent->last_ns = stay->end_ns;
}

static int extent_check(const struct extent *extent, const struct input *input, bool empty,
                        string_list *warnings, struct error *error)
{
    if (extent->first_ns > extent->last_ns)
        return error_set(error,
                         "%s: no thread states in lines 1 to %zu; expected a result of `perfwrap "
                         "run --threads`, or lines of `timestamp cpu name:tid state duration`",
                         input->name, input->line_number);
    if (empty)
        return error_set(error,
                         "%s: no state lies in the window; --delay and --length are on the "
                         "trace's own clock, which runs from %.3f ms to %.3f ms",
                         input->name, (double)extent->first_ns / NS_PER_MS,
                         (double)extent->last_ns / NS_PER_MS);
    bad_lines_warn(&extent->damage, warnings);
    return 0;
}

struct thread_states *sched_trace_read(struct input *input, int64_t delay_ns, int64_t length_ns,
                                       string_list *warnings, struct error *error)
{
    int64_t to_ns;
    if (!length_ns || __builtin_add_overflow(delay_ns, length_ns, &to_ns))
        to_ns = INT64_MAX;
    struct thread_states *states = thread_states_create();
    states->limit = 0;
    struct extent extent = {.first_ns = INT64_MAX};
    char *line;
    size_t length;
    int status;
    while ((status = input_line(input, &line, &length, error)) > 0) {
        struct stay stay;
        enum line_kind kind = line_parse(line, &stay);
        if (kind == LINE_STAY) {
            extent_widen(&extent, &stay);
            stay_count(states, &stay, delay_ns, to_ns);
        } else if (kind == LINE_DAMAGED) {
            bad_lines_note(&extent.damage, input->line_number);
        }
    }
    thread_states_infer_starts(states);
    if (status == 0 && extent_check(&extent, input, !states->threads.count, warnings, error) == 0)
        return states;
    thread_states_free(states);
    return NULL;
}

bool sched_trace_detect(const char *head)
{
    string_list lines = {0};
    string_list_split(&lines, head, '\n');
    bool found = false;
    ARRAY_EACH (line, &lines)
        found |= line_parse(text_trim(*line), &(struct stay){0}) == LINE_STAY;
    string_list_free(&lines);
    return found;
}
