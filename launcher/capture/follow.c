/* A run from its first instant to its last: readings, marks, commands and signals as they come. */
#include "capture/capture.h"

#include "base/clock.h"
#include "base/number.h"

#include <poll.h>
#include <sys/param.h>

enum {
    /* A timer fires late. Readings shortly before an edge keep the interval short that the edge
     * then falls into; the earlier one is for a busy machine. */
    EDGE_LEAD_NS = 2000000,
    EDGE_LONG_LEAD_NS = 16000000,
    TARGET_CHECK_NS = 5000000,
    UNBLOCK_CHECK_NS = 1000000,
};

static int64_t elapsed_ns(const struct capture *capture)
{
    return clock_ns(CLOCK_MONOTONIC) - capture->meter.origin_ns;
}

static void relay_mark(void *context, const struct mark *mark)
{
    struct capture *capture = context;
    const struct sampling_hooks *tap = capture->request.tap;
    if (tap)
        tap->advance(tap->context, mark->time_ns);
    capture->agent_marked |= mark->writer != REMOTE_WRITER && mark->kind == MARK_BEGIN &&
                             !(mark->flags & MARK_REHEARSAL);
    other_processes_mark(&capture->company, mark->time_ns);
    capture->sink->mark(capture->sink->context, mark);
}

static void relay_writer_exit(void *context, uint32_t writer)
{
    const struct capture *capture = context;
    capture->sink->writer_exit(capture->sink->context, writer);
}

static void relay_warning(void *context, const char *text)
{
    capture_warn(context, text);
}

static bool inbox_blocked(const struct capture *capture)
{
    return capture->agents.inbox && capture->agents.inbox->blocked;
}

static void records_deliver(struct capture *capture)
{
    const struct sampling_hooks *tap = capture->request.tap;
    int64_t now_ns = elapsed_ns(capture);
    if (tap)
        tap->collect(tap->context);
    agent_server_drain(&capture->agents);
    if (tap && !inbox_blocked(capture))
        tap->advance(tap->context, now_ns);
}

static int64_t reading_due_ns(const struct capture *capture)
{
    const struct interval_reader *meter = &capture->meter;
    int64_t interval_ns = capture->request.interval_ns;
    int64_t due_ns = (capture->read_ns / interval_ns + 1) * interval_ns;
    static const int64_t leads_ns[] = {EDGE_LONG_LEAD_NS, EDGE_LEAD_NS, 0};
    const int64_t edges_ns[] = {meter->window_start_ns, meter->window_end_ns};
    for (size_t edge = 0; edge < COUNT_OF(edges_ns); edge++)
        for (size_t lead = 0; lead < COUNT_OF(leads_ns); lead++)
            if (edges_ns[edge] - leads_ns[lead] > capture->read_ns)
                due_ns = MIN(due_ns, edges_ns[edge] - leads_ns[lead]);
    return due_ns;
}

static bool run_is_over(const struct capture *capture)
{
    if (capture->request.path)
        return workload_ended(&capture->workload);
    return capture->request.signals->interrupt ||
           capture->meter.previous_ns >= capture->meter.window_end_ns ||
           (capture_is_attached(&capture->request) && !attach_alive(&capture->attachment));
}

enum { WAKE_SIGNALS, WAKE_AGENTS, WAKE_REMOTE, WAKE_TAP, WAKE_SOURCES };

static void events_await(struct capture *capture, struct pollfd *polls, int64_t until_ns)
{
    int64_t wait_ns = MAX(0, until_ns - elapsed_ns(capture));
    if (!capture->request.path && capture_is_attached(&capture->request))
        wait_ns = MIN(wait_ns, TARGET_CHECK_NS);
    if (inbox_blocked(capture))
        wait_ns = MIN(wait_ns, UNBLOCK_CHECK_NS);
    polls[WAKE_SIGNALS] = (struct pollfd){capture->request.signals->fd, POLLIN};
    polls[WAKE_AGENTS] =
        (struct pollfd){capture->socket_dir.path ? capture->agents.poll_fd : -1, POLLIN};
    polls[WAKE_REMOTE] = (struct pollfd){capture->request.remote->command_fd, POLLIN};
    polls[WAKE_TAP] = (struct pollfd){capture->tap_fd, POLLIN};
    ppoll(polls, WAKE_SOURCES, &(struct timespec){wait_ns / NS_PER_S, wait_ns % NS_PER_S}, NULL);
}

static void agents_attend(struct capture *capture, bool calling)
{
    bool looks =
        capture->minds_company && !capture->company.found && (calling || capture->agents.inbox);
    if (looks) {
        id_list roots = {0};
        *array_push(&roots) = capture->workload.pid;
        orphans_list(&capture->orphans, &roots);
        other_processes_look(&capture->company, &roots, elapsed_ns(capture));
        array_free(&roots);
    }
    if (calling)
        agent_server_serve(&capture->agents);
    if (looks && capture->agents.inbox)
        other_processes_judge(&capture->company, &capture->agents.inbox->writers);
}

/* Returns whether the run goes on. */
static bool step(struct capture *capture)
{
    struct pollfd polls[WAKE_SOURCES];
    int64_t due_ns = reading_due_ns(capture);
    events_await(capture, polls, due_ns);
    if (polls[WAKE_SIGNALS].revents)
        signals_handle(capture->request.signals, capture->workload.pid);
    if (polls[WAKE_REMOTE].revents)
        capture_remote_serve(capture);
    /* A command's end comes as a signal. */
    if ((polls[WAKE_SIGNALS].revents || !capture->request.path) && run_is_over(capture))
        return false;
    if (elapsed_ns(capture) >= due_ns) {
        if (interval_reader_read(&capture->meter))
            interval_reader_send(&capture->meter, true, agent_server_progress(&capture->agents),
                                 capture->sink);
        capture->read_ns = capture->meter.time_ns;
    }
    if (polls[WAKE_SIGNALS].revents)
        orphans_reap(&capture->orphans);
    agents_attend(capture, polls[WAKE_AGENTS].revents);
    records_deliver(capture);
    return true;
}

static void run_finish(struct capture *capture)
{
    const struct capture_request *request = &capture->request;
    bool valid = interval_reader_read(&capture->meter);
    if (request->tap)
        request->tap->collect(request->tap->context);
    capture->complete &= agent_server_finish(&capture->agents);
    capture_remote_finish(capture, valid);
    if (request->tap) {
        request->tap->advance(request->tap->context, capture->meter.time_ns);
        request->tap->close(request->tap->context, capture->meter.time_ns);
    }
    if (request->path)
        workload_reap(&capture->workload);
    orphans_reap(&capture->orphans);
    capture_finish(capture, valid);
    interval_reader_send(&capture->meter, valid, agent_server_progress(&capture->agents),
                         capture->sink);
    interval_reader_send_shares(&capture->meter, capture->sink);
    /* With no command and no length, a signal is how the user says that it is enough. */
    capture->complete &= !(request->signals->interrupt && request->path);
}

void capture_follow(struct capture *capture)
{
    capture->relay =
        (struct capture_sink){capture, NULL, relay_mark, relay_writer_exit, relay_warning};
    while (step(capture))
        continue;
    run_finish(capture);
}
