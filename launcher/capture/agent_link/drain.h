/* Drains the ring into a sink, and tells it of each writer's end at the right place in between. */
#pragma once

#include "capture/agent_link/mark_decoder.h"
#include "capture/sink.h"

struct ring_drain {
    struct ring_reader reader;
    struct agent_clients writers;
    struct mark_decoder decoder;
    const struct capture_sink *sink;
    bool damaged;    /* the page was written over: nothing more is taken from it */
    bool calibrated; /* some writer has got through its rehearsal */
    bool blocked;    /* by a live writer's unfinished slot */
};

/* With last, the run is over, and no unfinished slot is waited for. */
void ring_drain_run(struct ring_drain *inbox, bool last);
