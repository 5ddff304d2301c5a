#include "analysis/sampling/state_times.h"

#include <string.h>

enum { ENTRIES_MAX = 1 << 18, SERIAL_OTHER = 0 };

struct thread_entry {
    uint32_t serial;
    char name[TASK_NAME_BYTES]; /* the latest */
    struct thread_times times;
    uint64_t first_run, last_run; /* or 0 */
    uint32_t first_cpu;
};

static struct thread_entry *entry_get(struct state_times *times, uint32_t serial, int32_t tid,
                                      const char *name, int64_t offset_ns, size_t *used)
{
    struct thread_entry *entry = id_map_get(&times->by_serial, serial);
    /* The first thread is exempt from the limits: most benchmarks have no other. */
    if (!entry && times->count && (times->count >= THREADS_MAX || *used >= ENTRIES_MAX)) {
        serial = SERIAL_OTHER;
        entry = id_map_get(&times->by_serial, serial);
    }
    if (!entry) {
        if (times->count == times->entries.count)
            *array_push(&times->entries) = xcalloc(1, sizeof *entry);
        entry = times->entries.items[times->count++];
        *entry = (struct thread_entry){.serial = serial,
                                       .times = {.tid = tid,
                                                 .start_ns = times->elapsed_ns + offset_ns,
                                                 .cpus = entry->times.cpus}};
        entry->times.cpus.count = 0;
        id_map_set(&times->by_serial, serial, entry);
        ++*used;
    }
    memcpy(entry->name, name, sizeof entry->name);
    return entry;
}

void state_times_add(struct state_times *times, const struct thread *thread, int64_t offset_ns,
                     int64_t duration_ns, size_t *used)
{
    struct thread_entry *entry =
        entry_get(times, thread->serial, thread->tid, thread->name, offset_ns, used);
    thread_times_add(&entry->times, thread->state, duration_ns);
    if (thread->state != THREAD_RUNNING || (entry->serial && entry->last_run == thread->run))
        return;
    thread_times_add_runs(&entry->times, thread->cpu, 1);
    entry->last_run = thread->run;
    if (!entry->first_run) {
        entry->first_run = thread->run;
        entry->first_cpu = thread->cpu;
    }
}

static void entry_merge(struct thread_entry *sum, struct thread_entry *entry)
{
    if (sum->serial && entry->first_run == sum->last_run)
        ARRAY_EACH (cpu, &entry->times.cpus)
            cpu->runs -= cpu->cpu == entry->first_cpu;
    entry->times.start_ns = 0; /* the sum has the earliest */
    thread_times_merge(&sum->times, &entry->times);
    if (entry->last_run)
        sum->last_run = entry->last_run;
}

void state_times_drain(struct state_times *from, struct state_times *into, size_t *used)
{
    *used -= from->count;
    for (size_t i = 0; i < from->count; i++) {
        struct thread_entry *entry = from->entries.items[i];
        if (into)
            entry_merge(entry_get(into, entry->serial, entry->times.tid, entry->name,
                                  entry->times.start_ns, used),
                        entry);
        id_map_remove(&from->by_serial, entry->serial);
    }
    if (into)
        into->elapsed_ns += from->elapsed_ns;
    from->count = 0;
    from->elapsed_ns = 0;
}

void state_times_publish(const struct state_times *times, struct thread_states *into)
{
    for (size_t i = 0; i < times->count; i++) {
        const struct thread_entry *entry = times->entries.items[i];
        thread_times_merge(entry->serial ? thread_states_get(into, entry->times.tid, entry->name)
                                         : thread_states_other(into),
                           &entry->times);
    }
}

void state_times_free(struct state_times *times)
{
    ARRAY_EACH (entry, &times->entries) {
        array_free(&(*entry)->times.cpus);
        free(*entry);
    }
    array_free(&times->entries);
    id_map_free(&times->by_serial, NULL);
}
