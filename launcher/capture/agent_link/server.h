/* Serves the agents of one run: answers their handshakes and takes in their records. */
#pragma once

#include "capture/agent_link/doorbell.h"
#include "capture/agent_link/drain.h"
#include "capture/counters/counters.h"

struct agent_server_setup {
    struct counters *counters; /* started */
    bool thread_scope;
    bool thread_windows;      /* single windows may ask for thread scope */
    bool no_marks;            /* only progress is wanted */
    pid_t only_pid;           /* the one process that the counters follow, or 0 */
    const int64_t *origin_ns; /* set by the time that an agent attaches */
    const struct capture_sink *sink;
};

struct agent_server {
    struct agent_server_setup terms;
    int listen_fd, poll_fd; /* the second is readable when agent_server_serve is due */
    id_list callers;        /* connections that have yet to send their request */
    int page_fd;
    struct control_reply *reply; /* NULL until the first agent attaches */
    struct read_layout own;
    struct doorbell doorbell;
    struct ring_drain *inbox;
    bool refused; /* some marks could not be taken */
};

int agent_server_open(struct agent_server *agents, int listen_fd,
                      const struct agent_server_setup *terms, struct error *error);
void agent_server_serve(struct agent_server *agents);
void agent_server_drain(struct agent_server *agents);

/* What perfwrap_count has added up to, or PROGRESS_UNKNOWN where that was written over. */
uint64_t agent_server_progress(const struct agent_server *agents);

/* Takes the last records and warns of what went wrong. Returns whether all marks were taken. */
bool agent_server_finish(struct agent_server *agents);

void agent_server_close(struct agent_server *agents);
