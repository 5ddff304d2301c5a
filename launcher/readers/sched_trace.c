#include "readers/sched_trace.h"

#include "base/number.h"
#include "base/text.h"
#include "readers/bad_lines.h"

#include <ctype.h>

#define SPACES " \t"
#define DIGITS "0123456789"

/* One line: the time that a thread spent in one state. */
struct state_period {
    int64_t start_ns, end_ns;
    uint32_t cpu;
    int32_t tid;
    const char *name;
    enum thread_state state;
};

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
static bool ending_parse(char *at, struct state_period *period)
{
    int64_t tid, duration_ns;
    if (!integer_take(&at, INT32_MIN, INT32_MAX, &tid) || !state_take(&at, &period->state) ||
        !microseconds_take(&at, &duration_ns))
        return false;
    period->tid = (int32_t)tid;
    period->end_ns = period->start_ns + duration_ns;
    return true;
}

/* Two numbers, and later a colon. */
static bool line_resembles_period(const char *line)
{
    const char *at = line + strspn(line, SPACES);
    for (int field = 0; field < 2; field++) {
        size_t digits = strspn(at, DIGITS ".-");
        if (!digits || !strspn(at + digits, SPACES))
            return false;
        at += digits + strspn(at + digits, SPACES);
    }
    return strchr(at, ':');
}

/* A name can hold colons, so it ends at the last colon that the other fields follow. */
static bool line_parse(char *line, struct state_period *period)
{
    char *name = line + strspn(line, SPACES);
    int64_t cpu;
    if (microseconds_take(&name, &period->start_ns) && integer_take(&name, 0, THREAD_CPU_MAX, &cpu))
        for (char *colon = name + strlen(name); colon-- > name;) {
            if (*colon != ':' || !ending_parse(colon + 1, period))
                continue;
            *colon = '\0';
            period->name = text_trim(name);
            period->cpu = (uint32_t)cpu;
            return true;
        }
    return false;
}

/* A thread goes by its last name. Each CPU has an idle task of its own with the tid 0, so there the
 * name tells them apart. */
static struct thread_times *thread_get(struct thread_states *states,
                                       const struct state_period *period)
{
    struct thread_times *thread =
        thread_states_get(states, period->tid, period->tid ? "" : period->name);
    if (strcmp(thread->name, period->name) != 0)
        xreplace(&thread->name, period->name);
    return thread;
}

struct trace_reader {
    const struct input *input;
    struct time_range window;
    struct time_range extent; /* of all lines; it ends before it starts while there are none */
    struct thread_states *states;
    struct bad_lines bad_lines;
};

static void period_count(struct trace_reader *reader, const struct state_period *period)
{
    struct time_range window = reader->window;
    reader->extent.start_ns = MIN(reader->extent.start_ns, period->start_ns);
    reader->extent.end_ns = MAX(reader->extent.end_ns, period->end_ns);
    int64_t inside_ns = time_range_overlap(window, period->start_ns, period->end_ns);
    /* A period of no length still counts as a run, if it starts in the window. */
    if (inside_ns <= 0 && (period->start_ns < window.start_ns || period->start_ns >= window.end_ns))
        return;
    struct thread_times *thread = thread_get(reader->states, period);
    thread_times_add(thread, period->state, inside_ns);
    if (period->state == THREAD_RUNNING)
        thread_times_add_runs(thread, period->cpu, 1);
}

static int line_take(void *context, char *line, struct error *error)
{
    (void)error;
    struct trace_reader *reader = context;
    struct state_period period;
    if (line_parse(line, &period))
        period_count(reader, &period);
    else if (line_resembles_period(line))
        bad_lines_note(&reader->bad_lines, reader->input->line_number);
    return 0;
}

static int trace_check(const struct trace_reader *reader, struct error *error)
{
    struct time_range extent = reader->extent;
    if (extent.start_ns > extent.end_ns)
        return error_set(error,
                         "%s: no thread states in lines 1 to %zu; expected a result of `perfwrap "
                         "run --threads`, or lines of `timestamp cpu name:tid state duration`",
                         reader->input->name, reader->input->line_number);
    if (!reader->states->threads.count)
        return error_set(error,
                         "%s: no state lies in the window; --delay and --length are on the "
                         "trace's own clock, which runs from %.3f ms to %.3f ms",
                         reader->input->name, (double)extent.start_ns / NS_PER_MS,
                         (double)extent.end_ns / NS_PER_MS);
    return 0;
}

struct thread_states *sched_trace_read(struct input *input, struct time_range window,
                                       string_list *warnings, struct error *error)
{
    struct trace_reader reader = {.input = input,
                                  .window = window,
                                  .extent.start_ns = INT64_MAX,
                                  .states = thread_states_create()};
    reader.states->limit = 0;
    if (input_read_lines(input, line_take, &reader, error) < 0 || trace_check(&reader, error) < 0) {
        thread_states_free(reader.states);
        return NULL;
    }
    if (reader.bad_lines.count)
        *array_push(warnings) = bad_lines_describe(&reader.bad_lines);
    thread_states_infer_starts(reader.states);
    return reader.states;
}

bool sched_trace_detect(char *line)
{
    return line_parse(line, &(struct state_period){0});
}
