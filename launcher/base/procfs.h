/* Running processes and threads, as /proc shows them. */
#pragma once

#include "base/id_list.h"

/* Appends the process's threads. Returns false if it is gone. */
bool procfs_list_threads(int pid, id_list *tids);

/* Appends the children of all its threads, zombies too. */
void procfs_list_children(int pid, id_list *pids);

/* Whether the thread exists and has not begun to exit. */
bool procfs_thread_alive(int tid);

/* Whether some thread of the process has not exited. */
bool procfs_process_alive(int pid);

/* The number after a label such as "Tgid" in a thread's status; -1 where there is none. */
long procfs_status_number(const char *status, const char *label);

/* The process that a thread belongs to, or -1. */
int procfs_process_of(int tid);

/* The fields of a stat file from the third, the state, on; NULL if it is malformed. */
const char *procfs_stat_fields(const char *stat);
