/* What a run counts: a command, running processes and threads, or the whole machine. */
#pragma once

#include "base/id_list.h"

enum target_kind { TARGET_COMMAND, TARGET_ATTACHED, TARGET_SYSTEM };

/* Which of the tasks that the target starts are counted with it. */
enum inheritance { INHERIT_NOTHING, INHERIT_THREADS, INHERIT_ALL };

struct capture_target {
    enum target_kind kind;
    enum inheritance inheritance;
    const id_list *pids, *tids; /* empty unless attached */
    const id_list *cpus;        /* empty: all; for the system they are always listed */
    id_list threads;            /* that events are opened on; each run finds and owns its list */
};
