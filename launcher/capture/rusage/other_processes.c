#include "capture/rusage/other_processes.h"

#include "base/procfs.h"

void other_processes_list(struct other_processes *others, int command,
                          const struct orphans *orphans, int64_t now_ns)
{
    if (!others->wanted || others->found)
        return;
    id_list roots = {0};
    *array_push(&roots) = command;
    orphans_list(orphans, &roots);
    others->earlier_ns = others->now_ns;
    others->now_ns = now_ns;
    others->tree.count = 0;
    for (size_t i = 0; i < roots.count; i++)
        *array_push(&others->tree) = (struct tree_process){roots.items[i], i};
    array_free(&roots);
    for (size_t i = 0; i < others->tree.count; i++) {
        id_list children = {0};
        procfs_list_children(others->tree.items[i].pid, &children);
        ARRAY_EACH (child, &children)
            *array_push(&others->tree) = (struct tree_process){*child, i};
        array_free(&children);
    }
}

void other_processes_classify(struct other_processes *others, const struct agent_clients *clients)
{
    if (!others->wanted || others->found)
        return;
    bool *known = xcalloc(others->tree.count, sizeof *known);
    id_list pids = {0};
    others->stayed = false;
    /* Children come after their parents, and so are classified first. */
    for (size_t i = others->tree.count; i-- > 0;) {
        const struct tree_process *process = &others->tree.items[i];
        ARRAY_EACH (client, &clients->live)
            known[i] |= client->pid == process->pid;
        known[process->parent] |= known[i];
        if (known[i])
            continue;
        *array_push(&pids) = process->pid;
        others->stayed |= id_list_has(&others->pids, process->pid);
    }
    /* The first agent attaches in its first mark. Later, a new process may be about to attach. */
    others->found |= !others->clients_seen && clients->issued && pids.count;
    others->clients_seen = clients->issued;
    array_free(&others->pids);
    others->pids = pids;
    free(known);
}

void other_processes_mark(struct other_processes *others, int64_t time_ns)
{
    others->found |= others->stayed && others->earlier_ns < time_ns && time_ns < others->now_ns;
}

void other_processes_free(struct other_processes *others)
{
    array_free(&others->tree);
    array_free(&others->pids);
}
