/* The threads and processes of a run, as their records tell: names, and where their code lies. */
#pragma once

#include "base/id_map.h"
#include "model/sampling/task_records.h"
#include "model/sampling/thread_states.h"

enum { OBJECT_ID_UNKNOWN, OBJECT_ID_KERNEL };

/* A thread can still be sampled on its way out, so the latest to exit are remembered. */
enum { EXITED_KEPT = 256 };

struct code_place {
    uint64_t object; /* index in the table's objects */
    uint64_t place;
};

struct thread {
    int32_t tid;
    uint32_t serial; /* unlike a tid, never used again */
    char name[TASK_NAME_BYTES];
    struct process *process;
    bool forked, exited; /* forked: during the run */
    size_t live_index;

    enum thread_state state;
    bool state_guessed; /* no switch has been seen yet */
    int64_t since_ns;
    uint32_t cpu;
    uint64_t run; /* counts its turns on a CPU, from 1 */
};

/* Zeroed, it knows of none. */
struct process_table {
    ARRAY(struct thread *) live;
    ARRAY(struct code_object) objects; /* those that were sampled */

    struct id_map threads, processes;
    struct thread *exited[EXITED_KEPT];
    size_t exit_count;
    uint32_t serials;
    struct intern files;
    ARRAY(uint32_t) file_objects; /* for each file, its object or 0 */
};

/* The live or lately exited thread, or NULL. */
struct thread *process_table_find(const struct process_table *table, int32_t tid);

/* Adds the record's thread, which must not be live. A forked one takes after its parent. */
struct thread *process_table_add(struct process_table *table, const struct task_record *record);
void process_table_exit(struct process_table *table, struct thread *thread);

/* Notes the name, the mapping or the exec that the record tells of. */
void process_table_update(struct process_table *table, struct thread *thread,
                          const struct task_record *record);

/* Fills in a place for each of the sample's addresses, and gives their number. A stack ends at the
 * first caller that is not in code: without frame pointers, all that follows is noise. */
size_t process_table_locate(struct process_table *table, const struct thread *thread,
                            const struct sample *sample, struct code_place *places);

void process_table_free(struct process_table *table);
