/* A mark's getrusage sees one process and the children that it has waited for. Another process that
 * is there when a mark is made is missed, or is later counted whole; this looks out for those. */
#pragma once

#include "capture/agent_link/clients.h"

struct relative {
    int pid;
    size_t parent; /* its place in the tree; a root has its own */
};

/* A zeroed one has seen nothing. */
struct other_processes {
    ARRAY(struct relative) tree;
    id_list strangers;          /* neither marking, nor above a process that is */
    int64_t earlier_ns, now_ns; /* of the last two looks */
    bool stayed;                /* a stranger was there at both */
    uint32_t writers_seen;
    bool found; /* a stranger was there at a mark */
};

/* Notes the tree under those processes. An agent that is attaching must not be answered first. */
void other_processes_look(struct other_processes *company, const id_list *roots, int64_t now_ns);

/* Picks the strangers out of the last look, now that the agents are known. */
void other_processes_judge(struct other_processes *company, const struct agent_clients *writers);

void other_processes_mark(struct other_processes *company, int64_t time_ns);
void other_processes_free(struct other_processes *company);
