#include "analysis/sampling/process_table.h"

#include "base/text.h"

#include <string.h>

enum { OBJECTS_MAX = 65536 };

#define FILE_NONE INTERN_NONE

struct region {
    uint64_t start, end, offset;
    uint32_t file; /* FILE_NONE for anonymous memory */
    int64_t since_ns;
};

struct process {
    int32_t pid;
    size_t thread_count;
    int64_t since_ns;
    ARRAY(struct region) regions; /* sorted and disjoint */
    uint32_t jit_object;          /* or 0 */
};

struct file_key {
    struct file_identity identity;
    char path[];
};

static const struct file_key *file_at(const struct process_table *table, uint32_t file)
{
    return (const void *)intern_text(&table->files, file);
}

static bool path_is_anonymous(const char *path)
{
    static const char *const prefixes[] = {"//anon", "/memfd:", "/dev/zero", "/anon_hugepage",
                                           "/SYSV"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(path, prefixes[i]))
            return true;
    return *path != '/' && !text_equal(path, "[vdso]");
}

static uint32_t file_add(struct process_table *table, const struct code_mapping *mapping)
{
    if (path_is_anonymous(mapping->path))
        return FILE_NONE;
    size_t length = strlen(mapping->path);
    if (text_ends_with(mapping->path, " (deleted)"))
        length -= strlen(" (deleted)");
    struct file_key *key = xcalloc(1, sizeof *key + length);
    key->identity.inode = mapping->identity.inode;
    memcpy(key->identity.build_id, mapping->identity.build_id, BUILD_ID_TEXT_BYTES);
    memcpy(key->path, mapping->path, length);
    uint32_t file = intern_add(&table->files, key, sizeof *key + length);
    free(key);
    if (file == table->file_objects.count)
        (void)array_push(&table->file_objects);
    return file;
}

/* The index of the first region that ends after the address. */
static size_t region_search(const struct process *process, uint64_t address)
{
    size_t low = 0;
    for (size_t high = process->regions.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (process->regions.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* No record tells of an unmapping: a new region replaces what it covers. */
static void region_insert(struct process *process, struct region region)
{
    size_t count = process->regions.count, first = region_search(process, region.start),
           last = first;
    while (last < count && process->regions.items[last].start < region.end)
        last++;
    struct region pieces[3];
    size_t piece_count = 0;
    if (first < last && process->regions.items[first].start < region.start) {
        pieces[piece_count] = process->regions.items[first];
        pieces[piece_count++].end = region.start;
    }
    pieces[piece_count++] = region;
    if (first < last && process->regions.items[last - 1].end > region.end) {
        struct region *tail = &pieces[piece_count++];
        *tail = process->regions.items[last - 1];
        tail->offset += region.end - tail->start;
        tail->start = region.end;
    }
    for (size_t i = 0; i < piece_count; i++)
        (void)array_push(&process->regions);
    struct region *regions = process->regions.items;
    memmove(regions + first + piece_count, regions + last, (count - last) * sizeof region);
    memcpy(regions + first, pieces, piece_count * sizeof region);
    process->regions.count = count - (last - first) + piece_count;
}

static struct process *process_add(struct process_table *table, const struct task_record *record,
                                   const struct thread *parent)
{
    struct process *process = xcalloc(1, sizeof *process);
    process->pid = record->pid;
    process->since_ns =
        record->event == TASK_FOUND ? record->description->started_ns : record->time_ns;
    if (parent)
        ARRAY_EACH (region, &parent->process->regions)
            *array_push(&process->regions) = *region;
    id_map_set(&table->processes, (uint32_t)process->pid, process);
    return process;
}

static void thread_free(struct process_table *table, struct thread *thread)
{
    if (!thread)
        return;
    struct process *process = thread->process;
    if (process_table_find(table, thread->tid) == thread)
        id_map_remove(&table->threads, (uint32_t)thread->tid);
    free(thread);
    if (--process->thread_count)
        return;
    if (id_map_get(&table->processes, (uint32_t)process->pid) == process)
        id_map_remove(&table->processes, (uint32_t)process->pid);
    array_free(&process->regions);
    free(process);
}

struct thread *process_table_find(const struct process_table *table, int32_t tid)
{
    return id_map_get(&table->threads, (uint32_t)tid);
}

struct thread *process_table_add(struct process_table *table, const struct task_record *record)
{
    bool forked = record->event == TASK_FORK;
    const struct thread *parent = forked ? process_table_find(table, record->parent_tid) : NULL;
    struct process *process = id_map_get(&table->processes, (uint32_t)record->pid);
    if (!process || (forked && record->pid == record->tid))
        process = process_add(table, record, parent);
    process->thread_count++;

    struct thread *thread = xcalloc(1, sizeof *thread);
    thread->tid = record->tid;
    thread->serial = ++table->serials;
    thread->process = process;
    thread->forked = forked;
    thread->live_index = table->live.count;
    const char *unnamed = record->tid ? "[unknown]" : "swapper";
    memccpy(thread->name, parent ? parent->name : unnamed, 0, sizeof thread->name);
    id_map_set(&table->threads, (uint32_t)thread->tid, thread);
    *array_push(&table->live) = thread;
    return thread;
}

void process_table_exit(struct process_table *table, struct thread *thread)
{
    struct thread *moved = table->live.items[--table->live.count];
    moved->live_index = thread->live_index;
    table->live.items[moved->live_index] = moved;
    thread->exited = true;
    struct thread **slot = &table->exited[table->exit_count++ % EXITED_KEPT];
    thread_free(table, *slot);
    *slot = thread;
}

void process_table_update(struct process_table *table, struct thread *thread,
                          const struct task_record *record)
{
    struct process *process = thread->process;
    if (record->event == TASK_MAP && record->mapping->start < record->mapping->end) {
        const struct code_mapping *mapping = record->mapping;
        region_insert(process, (struct region){mapping->start, mapping->end, mapping->offset,
                                               file_add(table, mapping), record->time_ns});
    }
    if (record->event == TASK_FOUND || record->event == TASK_RENAME || record->event == TASK_EXEC)
        memcpy(thread->name, record->description->name, sizeof thread->name);
    if (record->event == TASK_EXEC) {
        process->regions.count = 0;
        process->jit_object = 0;
        process->since_ns = record->time_ns;
    }
}

static char *files_list(const struct process_table *table, const struct process *process)
{
    string_list paths = {0};
    ARRAY_EACH (region, &process->regions)
        if (region->file != FILE_NONE)
            string_list_add(&paths, file_at(table, region->file)->path);
    string_list_add(&paths, "");
    return string_list_take_joined(&paths, "\n");
}

static uint32_t object_add(struct process_table *table, const struct process *process,
                           const struct region *region)
{
    struct code_object *object = array_push(&table->objects);
    *object = (struct code_object){.pid = process->pid, .start = region->start, .end = region->end};
    if (region->file == FILE_NONE) {
        object->kind = OBJECT_JIT;
        object->path = files_list(table, process);
        object->since_ns = process->since_ns;
    } else {
        const struct file_key *file = file_at(table, region->file);
        object->kind = *file->path == '/' ? OBJECT_FILE : OBJECT_VDSO;
        object->path = xstrdup(file->path);
        object->identity = file->identity;
        object->since_ns = region->since_ns;
    }
    return (uint32_t)table->objects.count - 1;
}

static struct code_place address_locate(struct process_table *table, struct process *process,
                                        uint64_t address)
{
    size_t index = region_search(process, address);
    if (index == process->regions.count || process->regions.items[index].start > address)
        return (struct code_place){OBJECT_ID_UNKNOWN, address};
    const struct region *region = &process->regions.items[index];
    bool anonymous = region->file == FILE_NONE;
    uint32_t *object = anonymous ? &process->jit_object : &table->file_objects.items[region->file];
    if (!*object && table->objects.count < OBJECTS_MAX)
        *object = object_add(table, process, region);
    if (anonymous || !*object)
        return (struct code_place){*object, address};
    return (struct code_place){*object, address - region->start + region->offset};
}

size_t process_table_locate(struct process_table *table, const struct thread *thread,
                            const struct sample *sample, struct code_place *places)
{
    if (!table->objects.count) {
        array_push(&table->objects)->kind = OBJECT_UNKNOWN;
        array_push(&table->objects)->kind = OBJECT_KERNEL;
    }
    for (size_t i = 0; i < sample->depth; i++) {
        uint64_t address = sample->addresses[i];
        places[i] = i < sample->kernel_depth ? (struct code_place){OBJECT_ID_KERNEL, address}
                                             : address_locate(table, thread->process, address);
        if (i > 0 && places[i].object == OBJECT_ID_UNKNOWN)
            return i;
    }
    return sample->depth;
}

void process_table_free(struct process_table *table)
{
    ARRAY_EACH (thread, &table->live)
        thread_free(table, *thread);
    for (size_t i = 0; i < EXITED_KEPT; i++)
        thread_free(table, table->exited[i]);
    ARRAY_EACH (object, &table->objects)
        free(object->path);
    array_free(&table->live);
    array_free(&table->objects);
    array_free(&table->file_objects);
    id_map_free(&table->threads, NULL);
    id_map_free(&table->processes, NULL);
    intern_free(&table->files);
}
