#include "capture/counters/slot_shares.h"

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

void slot_shares_init(struct slot_shares *shares, const struct read_layout *layout)
{
    *shares = (struct slot_shares){.layout = layout,
                                   .previous_words = xcalloc(layout->words, sizeof(uint64_t)),
                                   .increases = xcalloc(layout->words, sizeof(double))};
    ARRAY_EACH (slot, &layout->slots)
        *array_push(&shares->names) = slot_name(slot);
}

void slot_shares_add(struct slot_shares *shares, const struct run_context *run,
                     const uint64_t *words, int64_t time_ns)
{
    /* The reading that sets the origin ends no interval. */
    int64_t start_ns = shares->previous_ns, end_ns = run->origin_ns ? time_ns - run->origin_ns : 0;
    int64_t overlap_ns = time_range_overlap(run->request->range, start_ns, end_ns);
    double share = overlap_ns > 0 ? (double)overlap_ns / (double)(end_ns - start_ns) : 0;
    for (size_t i = 0; shares->layout && i < shares->layout->words; i++) {
        shares->increases[i] += count_difference(words[i], shares->previous_words[i]) * share;
        shares->previous_words[i] = words[i];
    }
    shares->previous_ns = end_ns;
}

void slot_shares_send(const struct slot_shares *shares, const struct capture_sink *sink)
{
    for (size_t place = 0; place < shares->names.count; place++) {
        const struct read_slot *slot = &shares->layout->slots.items[place];
        for (size_t i = 0; i < slot->group->members.count; i++) {
            size_t event = slot->group->members.items[i].event;
            if (event != PLAN_NO_EVENT)
                sink->share(sink->analysis, shares->names.items[place], event,
                            shares->increases[slot->offset + GROUP_VALUES + i]);
        }
    }
}

void slot_shares_free(struct slot_shares *shares)
{
    free(shares->previous_words);
    free(shares->increases);
    string_list_free(&shares->names);
}
