/* Serves the agents of one run: answers their handshakes and takes in their records. */
#pragma once

#include "capture/agent_link/doorbell.h"
#include "capture/agent_link/drain.h"

/* A zeroed server is closed, and has no clients. */
struct agent_server {
    struct run_context *run;
    const count_sources *sources;
    int listen_fd, poll_fd, page_fd;
    id_list pending_fds; /* connections that have yet to send their request */
    bool refused;        /* some marks could not be taken */

    /* Made when the first agent attaches. */
    struct control_page *page;
    struct handshake *handshake;
    struct ring_drain *drain;
    struct doorbell doorbell;
};

int agent_server_open(struct agent_server *server, int listen_fd, struct run_context *run,
                      const count_sources *sources, struct error *error);
void agent_server_serve(struct agent_server *server);
void agent_server_drain(struct agent_server *server);

/* Readable when agent_server_serve is due; -1 if the server is closed. */
static inline int agent_server_fd(const struct agent_server *server)
{
    return server->run ? server->poll_fd : -1;
}

/* Whether the last drain stopped at a record that is still being written. */
static inline bool agent_server_is_blocked(const struct agent_server *server)
{
    return server->drain && server->drain->blocked;
}

/* NULL until the first agent attaches. */
static inline const struct agent_clients *agent_server_clients(const struct agent_server *server)
{
    return server->drain ? &server->drain->clients : NULL;
}

/* What perfwrap_count has added up to, or PROGRESS_UNKNOWN where that was written over. */
uint64_t agent_server_progress(const struct agent_server *server);

/* Takes the last records and warns of what went wrong. Returns whether all marks were taken. */
bool agent_server_finish(struct agent_server *server);

void agent_server_close(struct agent_server *server);
