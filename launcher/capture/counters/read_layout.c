#include "capture/counters/read_layout.h"

#include "control_page.h"

struct read_slot *read_layout_add(struct read_layout *layout, const struct plan_group *group,
                                  int tid, int cpu)
{
    struct read_slot *slot = array_push(&layout->slots);
    *slot = (struct read_slot){group, tid, cpu, .order = layout->slots.count, .fd = -1};
    return slot;
}

size_t read_slot_words(const struct read_slot *slot)
{
    return GROUP_VALUES + slot->group->members.count;
}

/* A thread's slots together, before those of no thread; the software group stays the first. */
static int slot_compare(const void *left, const void *right)
{
    const struct read_slot *a = left, *b = right;
    if (a->tid != b->tid)
        return (unsigned)a->tid < (unsigned)b->tid ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

void read_layout_seal(struct read_layout *layout, size_t event_count)
{
    if (layout->slots.count)
        qsort(layout->slots.items, layout->slots.count, sizeof *layout->slots.items, slot_compare);
    long *timed_for = xcalloc(event_count, sizeof *timed_for); /* tid + 1 */
    layout->words = 0;
    ARRAY_EACH (slot, &layout->slots) {
        slot->offset = layout->words;
        layout->words += read_slot_words(slot);
        slot->times_event = xcalloc(slot->group->members.count, sizeof(bool));
        for (size_t i = 0; i < slot->group->members.count; i++) {
            size_t event = slot->group->members.items[i].event;
            if (event == PLAN_NO_EVENT)
                continue;
            slot->times_event[i] = slot->tid < 0 || timed_for[event] != slot->tid + 1L;
            timed_for[event] = slot->tid + 1L;
        }
    }
    free(timed_for);
}

/* CPUs and threads count side by side, so their times add up. But a thread's groups for several
 * core types or CPUs take turns: together they could have run only as long as the thread did, and
 * adding their times enabled would count it twice. */
static uint64_t enabled_ns(const struct read_layout *layout, const struct read_slot *slot,
                           size_t member, const uint64_t *read, uint64_t thread_cpu_ns)
{
    if (slot->tid < 0 || !layout->some_cpus)
        return slot->times_event[member] ? read[GROUP_ENABLED] : 0;
    if (slot->group->kind != GROUP_HARDWARE)
        return read[GROUP_RUNNING];
    return slot->times_event[member] ? thread_cpu_ns : 0;
}

uint64_t read_layout_fold(const struct read_layout *layout, const uint64_t *words,
                          struct count *counts)
{
    uint64_t cpu_ns = 0, thread_cpu_ns = 0;
    ARRAY_EACH (slot, &layout->slots) {
        const uint64_t *read = words + slot->offset;
        if (slot != layout->slots.items && slot->tid != slot[-1].tid)
            thread_cpu_ns = 0;
        if (slot->group->kind == GROUP_SOFTWARE) {
            thread_cpu_ns += read[GROUP_RUNNING];
            cpu_ns += read[GROUP_RUNNING];
        }
        for (size_t i = 0; counts && i < slot->group->members.count; i++) {
            size_t event = slot->group->members.items[i].event;
            if (event == PLAN_NO_EVENT)
                continue;
            counts[event].value += read[GROUP_VALUES + i];
            counts[event].running_ns += read[GROUP_RUNNING];
            counts[event].enabled_ns += enabled_ns(layout, slot, i, read, thread_cpu_ns);
        }
    }
    return cpu_ns;
}

bool read_layout_is_skewed(const struct read_layout *layout, size_t event)
{
    ARRAY_EACH (slot, &layout->slots) {
        for (size_t i = 0; i < slot->group->members.count; i++)
            if (slot->group->members.items[i].event == event && slot->tid >= 0 &&
                slot->group->kind == GROUP_HARDWARE && (layout->some_cpus || !slot->times_event[i]))
                return true;
    }
    return false;
}

void read_layout_free(struct read_layout *layout)
{
    ARRAY_EACH (slot, &layout->slots)
        free(slot->times_event);
    array_free(&layout->slots);
}
