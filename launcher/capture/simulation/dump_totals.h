/* Adds Callgrind's dumps up, for the whole tree and for each thread. A dump holds what was counted
 * since the one before, so a process that has yet to write one is missing from the totals. */
#pragma once

#include "base/id_map.h"
#include "capture/run_context.h"
#include "capture/simulation/dump_watch.h"

struct simulated_thread {
    struct costs total;
    bool handled_signal; /* since this was last cleared */
    int32_t tid;         /* once it has marked in thread scope */
};

struct simulated_process {
    int pid;
    ARRAY(struct simulated_thread) threads; /* by Valgrind's number; without separate threads, 0 */
    bool dumped;      /* at the agent's request, since this was last cleared */
    size_t requester; /* the thread of that dump */
    bool started_threads, ran, managed;
    bool seen, executing; /* a file of its own was written; its last dump came before an exec */
    bool finished;        /* its last dump has come */
    bool lost;            /* it ended without that */
    bool may_execute;     /* lost, unless it turns out that it only went on to another program */
};

struct dump_totals {
    struct run_context *run;
    const char *folder;
    struct id_map processes;
    struct costs tree;
    char *engine;
    char *broken;  /* why the totals are wrong from here on, or NULL */
    char *trouble; /* a warning that matters only if the command fails, or NULL */
    bool managed;  /* some process ran an interpreter or a JIT compiler */
    size_t lost;   /* processes */

    /* Since dump_totals_mark. */
    bool several_ran; /* threads, or a thread and a signal handler */
    bool unsimulated; /* a process ended that counted nothing */
    const struct simulated_process *runner;
    size_t runner_thread;
    size_t lost_before;
};

struct simulated_process *dump_totals_process(struct dump_totals *totals, int pid);

/* Takes in a file that was closed, and removes what is no longer needed. */
void dump_totals_take(struct dump_totals *totals, const struct dump_file *file);

/* For a process that is gone, though its children may keep its log open. */
void dump_totals_end(struct dump_totals *totals, int pid);

/* At a mark of the tree: starts a new stretch, and tells whether the last one lacks some counts. */
bool dump_totals_mark(struct dump_totals *totals);

void dump_totals_free(struct dump_totals *totals);
