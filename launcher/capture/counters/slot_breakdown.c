#include "capture/counters/slot_breakdown.h"

#include "base/file.h"

/* Read at the start, since a thread that has exited has no name. */
static char *slot_name(const struct read_slot *slot)
{
    if (slot->cpu >= 0)
        return xasprintf("cpu %d", slot->cpu);
    char *comm = file_read("/proc/%d/comm", slot->tid);
    char *name = xasprintf("thread %d%s%s", slot->tid, comm ? " " : "", comm ? comm : "");
    free(comm);
    return name;
}

void slot_breakdown_init(struct slot_breakdown *breakdown, const struct read_layout *layout)
{
    *breakdown = (struct slot_breakdown){.layout = layout,
                                         .previous_words = xcalloc(layout->words, sizeof(uint64_t)),
                                         .increases = xcalloc(layout->words, sizeof(double))};
    ARRAY_EACH (slot, &layout->slots)
        *array_push(&breakdown->names) = slot_name(slot);
}

void slot_breakdown_add(struct slot_breakdown *breakdown, const struct run_context *run,
                        const uint64_t *words, int64_t time_ns)
{
    /* The reading that sets the origin ends no interval. */
    int64_t start_ns = breakdown->previous_ns;
    int64_t end_ns = breakdown->previous_ns = run->origin_ns ? time_ns - run->origin_ns : 0;
    int64_t overlap_ns = time_range_overlap(run->request->range, start_ns, end_ns);
    double share = overlap_ns > 0 ? (double)overlap_ns / (double)(end_ns - start_ns) : 0;
    for (size_t i = 0; breakdown->layout && i < breakdown->layout->words; i++) {
        breakdown->increases[i] += count_difference(words[i], breakdown->previous_words[i]) * share;
        breakdown->previous_words[i] = words[i];
    }
}

void slot_breakdown_send(const struct slot_breakdown *breakdown, const struct capture_sink *sink)
{
    for (size_t place = 0; place < breakdown->names.count; place++) {
        const struct read_slot *slot = &breakdown->layout->slots.items[place];
        for (size_t i = 0; i < slot->group->members.count; i++) {
            size_t event = slot->group->members.items[i].event;
            if (event != PLAN_NO_EVENT)
                sink->breakdown(sink->analysis, breakdown->names.items[place], event,
                                breakdown->increases[slot->offset + GROUP_VALUES + i]);
        }
    }
}

void slot_breakdown_free(struct slot_breakdown *breakdown)
{
    free(breakdown->previous_words);
    free(breakdown->increases);
    string_list_free(&breakdown->names);
}
