/* The reply to an agent's request: which counters to read, and which to open. */
#pragma once

#include "capture/agent_link/mark_decoder.h"
#include "capture/counters/counters.h"

/* Fills in all but the writer. Gives false, and terms without counters, where they would not fit.
 */
bool handshake_compose(struct control_reply *reply, const struct counters *counters,
                       const struct mark_decoder *decoder);

/* Sends them with the page and the groups' descriptors. */
void handshake_send(int fd, const struct control_reply *reply, int page_fd,
                    const struct read_layout *tree);
