/* The reply to an agent's request: which counters to read, and which to open. */
#pragma once

#include "capture/count_source.h"

struct handshake {
    struct control_reply reply;
    int fds[1 + CONTROL_GROUPS_MAX]; /* the page's, and then each group's */
};

/* Asks each source what agents are to read. If that does not fit, agents are told not to mark. */
struct handshake *handshake_create(const struct run_context *run, const count_sources *sources,
                                   int page_fd);

/* flags are added for this client alone. */
void handshake_send(struct handshake *handshake, int fd, uint32_t client, uint32_t flags);
