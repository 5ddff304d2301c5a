#include "capture/rusage/other_processes.h"

#include "base/procfs.h"

void other_processes_look(struct other_processes *company, const id_list *roots, int64_t now_ns)
{
    company->earlier_ns = company->now_ns;
    company->now_ns = now_ns;
    company->tree.count = 0;
    for (size_t i = 0; i < roots->count; i++)
        *array_push(&company->tree) = (struct relative){roots->items[i], i};
    for (size_t i = 0; i < company->tree.count; i++) {
        id_list children = {0};
        procfs_list_children(company->tree.items[i].pid, &children);
        ARRAY_EACH (child, &children)
            *array_push(&company->tree) = (struct relative){*child, i};
        array_free(&children);
    }
}

void other_processes_judge(struct other_processes *company, const struct agent_clients *writers)
{
    bool *known = xcalloc(company->tree.count, sizeof *known);
    id_list strangers = {0};
    company->stayed = false;
    /* Children come after their parents, and so are judged first. */
    for (size_t i = company->tree.count; i-- > 0;) {
        const struct relative *relative = &company->tree.items[i];
        ARRAY_EACH (writer, &writers->live)
            known[i] |= writer->pid == relative->pid;
        known[relative->parent] |= known[i];
        if (known[i])
            continue;
        *array_push(&strangers) = relative->pid;
        company->stayed |= id_list_has(&company->strangers, relative->pid);
    }
    /* The first agent attaches in its first mark. Later ones may be strangers about to attach. */
    company->found |= !company->writers_seen && writers->issued && strangers.count;
    company->writers_seen = writers->issued;
    array_free(&company->strangers);
    company->strangers = strangers;
    free(known);
}

void other_processes_mark(struct other_processes *company, int64_t time_ns)
{
    company->found |= company->stayed && company->earlier_ns < time_ns && time_ns < company->now_ns;
}

void other_processes_free(struct other_processes *company)
{
    array_free(&company->tree);
    array_free(&company->strangers);
}
