/* A mark's getrusage covers one process and the children that it has waited for. Any other process
 * that runs at a mark is missed, or is later counted whole. This finds out whether there was one,
 * by listing the command's processes whenever the launcher wakes. */
#pragma once

#include "capture/agent_link/clients.h"
#include "capture/process/orphans.h"

struct tree_process {
    int pid;
    size_t parent; /* index in the tree; a root has its own */
};

/* A zeroed one does nothing. */
struct other_processes {
    bool wanted;
    ARRAY(struct tree_process) tree;
    id_list pids;               /* of the others: neither clients, nor ancestors of one */
    int64_t earlier_ns, now_ns; /* of the last two listings */
    bool stayed;                /* one of the others was in both */
    bool clients_seen;
    bool found; /* one of the others ran at a mark */
};

/* Lists the tree. This must come before an attaching agent is answered and so can run on. */
void other_processes_list(struct other_processes *others, int command,
                          const struct orphans *orphans, int64_t now_ns);

/* Picks the others out of the last listing, now that the clients are known. */
void other_processes_classify(struct other_processes *others, const struct agent_clients *clients);

void other_processes_mark(struct other_processes *others, int64_t time_ns);
void other_processes_free(struct other_processes *others);
