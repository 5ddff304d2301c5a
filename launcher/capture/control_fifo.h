/* --control: commands that open and close a window, as perf stat takes them. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

enum fifo_command { FIFO_NOTHING, FIFO_ENABLE, FIFO_DISABLE, FIFO_PING, FIFO_UNKNOWN };

struct control_fifo {
    int command_fd, ack_fd; /* -1: none */
    bool owned;
};

/* spec is fifo:CTL[,ACK] or fd:CTL[,ACK]; NULL gives one from which no command comes. */
int control_fifo_open(struct control_fifo *fifo, const char *spec, struct error *error);

/* The next command that has arrived. Each is to be acknowledged once it is carried out. */
enum fifo_command control_fifo_next(struct control_fifo *fifo);
void control_fifo_acknowledge(const struct control_fifo *fifo);

void control_fifo_close(struct control_fifo *fifo);
