/* One run: its command or targets, its counters, and the records that come of them. */
#pragma once

#include "capture/agent_link/server.h"
#include "capture/agent_link/socket_dir.h"
#include "capture/control_fifo.h"
#include "capture/counters/interval_reader.h"
#include "capture/process/attach.h"
#include "capture/process/orphans.h"
#include "capture/process/workload.h"
#include "capture/rusage/other_processes.h"
#include "capture/sampling/hooks.h"

struct capture_request {
    const struct plan *plan;
    size_t pass;
    const char *path; /* of the command's program; NULL when there is no command */
    const string_list *command;
    const id_list *pids, *tids;
    const id_list *cpus; /* empty: all, which is not for system_wide */
    bool system_wide, no_inherit, thread_scope;
    bool thread_windows; /* an adapter may choose thread scope for a benchmark */
    bool no_marks, preload, rows;
    int64_t interval_ns, delay_ns, length_ns;
    struct signals *signals;
    struct control_fifo *remote;
    bool remote_starts_disabled;
    const char *remote_name;          /* of the benchmark that its windows make */
    const struct sampling_hooks *tap; /* or NULL */
    function_finder find;
};

enum remote_state { REMOTE_UNUSED, REMOTE_OFF, REMOTE_ON };

struct capture {
    struct capture_request request;
    struct channel *channels; /* one for each of the plan's events */
    struct workload workload;
    bool complete;     /* nothing went wrong on perfwrap's side, and no signal cut it short */
    bool agent_marked; /* as opposed to the remote */

    struct counters counters;
    struct attachment attachment;
    struct socket_dir socket_dir;
    struct agent_server agents;
    struct interval_reader meter;
    struct orphans orphans;
    struct other_processes company;
    bool minds_company; /* marks would take some of the tree's counts from getrusage */
    int64_t read_ns;    /* of the last timed reading, even if it failed */
    id_list command_pid;
    int tap_fd;
    const struct capture_sink *sink;
    struct capture_sink relay; /* the sink, with the tap kept in step */
    enum remote_state remote_state;
    uint64_t cpu_before_breakpoints_ns;
};

static inline bool capture_is_attached(const struct capture_request *request)
{
    return request->pids->count || request->tids->count;
}

/* Prepares the run and starts it. The channels are known afterwards, though a status may yet fall.
 * If the command could not be executed, the workload has its exit code. */
int capture_start(struct capture *capture, const struct capture_request *request,
                  const struct capture_sink *sink, struct error *error);

/* Sends the run's records to the sink until it is over. */
void capture_follow(struct capture *capture);

/* Safe after a failed start. */
void capture_free(struct capture *capture);

/* Between the capture's own files. valid tells whether the last reading succeeded. */

enum { REMOTE_WRITER = 0 }; /* agents have the numbers from 1 */

void capture_remote_serve(struct capture *capture);
void capture_remote_finish(struct capture *capture, bool valid);
void capture_finish(struct capture *capture, bool valid);

static inline void capture_warn(const struct capture *capture, const char *text)
{
    capture->sink->warning(capture->sink->context, text);
}
