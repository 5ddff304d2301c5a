#include "symbols/lookup.h"

#include "base/file.h"
#include "base/process_maps.h"
#include "base/text.h"
#include "symbols/debug_file.h"
#include "symbols/demangle.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { ABSENT = 1 };

/* Only the symbols that match the name best are candidates. */
enum fit { FIT_NONE, FIT_SUPERSEDED, FIT_DEMANGLED, FIT_LOCAL, FIT_EXACT };

struct search {
    int pid;
    const char *name;
    process_map_list maps;
    char program[PATH_MAX];
    bool program_stripped;
    bool exported_only;
    struct suggestion suggestion;
    char *part; /* a symbol such as NAME.constprop.0, into which the compiler turned the function */

    /* For the object that is being searched. */
    const char *path;
    struct elf_file *file;
    enum fit fit;
    struct elf_symbol found;
    const char *rival; /* fits as well, at another address */
    uint64_t slot;     /* holds the implementation of the IFUNC that was found */
};

static bool demangled_fits(struct search *search, const char *symbol, bool with_parameters)
{
    char *plain = symbol_demangle(symbol, with_parameters);
    size_t length = strlen(search->name);
    bool fits = strcmp(plain, search->name) == 0;
    /* Without its parameters, a C++ function's cold half would pass for the function. */
    bool is_part = fits ? !with_parameters && strstr(symbol, ".cold")
                        : strncmp(plain, search->name, length) == 0 && plain[length] == '.';
    if (is_part && !search->part)
        search->part = xstrdup(symbol);
    if (!fits)
        suggestion_offer(&search->suggestion, plain);
    free(plain);
    return fits && !is_part;
}

static enum fit symbol_fit(struct search *search, const struct elf_symbol *symbol)
{
    size_t length = strcspn(symbol->name, "@");
    enum fit fit = FIT_NONE;
    if (strncmp(symbol->name, search->name, length) == 0 && !search->name[length])
        fit = symbol->local ? FIT_LOCAL : FIT_EXACT;
    else if (demangled_fits(search, symbol->name, strchr(search->name, '(')))
        fit = FIT_DEMANGLED;
    return fit && symbol->superseded ? FIT_SUPERSEDED : fit;
}

static void symbol_consider(void *context, const struct elf_symbol *symbol)
{
    struct search *search = context;
    if (!symbol->in_code || (symbol->local && search->exported_only))
        return;
    enum fit fit = symbol_fit(search, symbol);
    if (fit > search->fit) {
        search->fit = fit;
        search->found = *symbol;
        search->rival = NULL;
    } else if (fit && fit == search->fit && symbol->address != search->found.address) {
        search->rival = symbol->name;
    }
}

static const struct process_map *map_of(const struct search *search, uint64_t address)
{
    ARRAY_EACH (map, &search->maps)
        if (address >= map->start && address < map->end)
            return map;
    return NULL;
}

/* From an address in the file to the one in the process, or 0. */
static uint64_t address_relocate(const struct search *search, uint64_t address)
{
    uint64_t offset;
    if (elf_file_offset_of(search->file, address, &offset))
        ARRAY_EACH (map, &search->maps)
            if (offset - map->offset < map->end - map->start && text_equal(map->path, search->path))
                return map->start + offset - map->offset;
    return 0;
}

static void slot_consider(void *context, const struct elf_slot *slot)
{
    struct search *search = context;
    if (slot->resolver == search->found.address)
        search->slot = slot->address;
}

/* The loader stores an IFUNC's choice in the object, if the object itself calls the function. A
 * static program does so later, in its own start-up code. */
static uint64_t choice_read(struct search *search, uint64_t bias)
{
    elf_file_slots(search->file, slot_consider, search);
    if (!search->slot)
        return 0;
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/mem", search->pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    uintptr_t choice = 0;
    if (fd >= 0 && pread(fd, &choice, sizeof choice, (off_t)(search->slot + bias)) < 0)
        choice = 0;
    fd_close(&fd);
    uint64_t stubs;
    size_t size;
    bool unchosen =
        choice == search->found.address + bias ||
        (elf_file_section(search->file, ".plt", &stubs, &size) && choice - bias - stubs < size);
    return !unchosen && map_of(search, choice) ? choice : 0;
}

/* If perfwrap has loaded the same library, its IFUNC resolved to the same function here. */
static uint64_t choice_copy(const struct search *search)
{
    void *library = dlopen(search->path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return 0;
    uintptr_t own = (uintptr_t)dlsym(library, search->name);
    dlclose(library);
    process_map_list own_maps = {0};
    process_maps_read(&own_maps, getpid());
    uint64_t choice = 0;
    ARRAY_EACH (ours, &own_maps)
        ARRAY_EACH (map, &search->maps)
            if (own >= ours->start && own < ours->end && map->inode == ours->inode &&
                map->offset == ours->offset && text_equal(map->path, ours->path))
                choice = map->start + own - ours->start;
    process_maps_free(&own_maps);
    return choice;
}

static int ambiguity_explain(const struct search *search, struct error *error)
{
    char *one = symbol_demangle(search->found.name, true);
    char *other = symbol_demangle(search->rival, true);
    if (text_equal(search->found.name, search->rival))
        error_format(error, "%s has several functions named '%s'; rename the one to count",
                     search->path, search->name);
    else
        error_format(
            error,
            "'%s' fits several functions in %s; use a symbol, such as %s for %s or %s for %s",
            search->name, search->path, search->found.name, one, search->rival, other);
    free(one);
    free(other);
    return -1;
}

static int found_locate(struct search *search, uint64_t *address, struct error *error)
{
    if (search->rival)
        return ambiguity_explain(search, error);
    *address = address_relocate(search, search->found.address);
    if (!*address)
        return ABSENT;
    if (!search->found.indirect)
        return 0;
    *address = choice_read(search, *address - search->found.address);
    if (!*address && !(*address = choice_copy(search)))
        return error_set(
            error,
            "%s chooses among several implementations of '%s' at run time, and its "
            "choice cannot be seen; name the implementation, as `perfwrap --hot` shows it",
            search->path, search->name);
    return 0;
}

/* Gives 0, ABSENT or -1. */
static int object_search(struct search *search, const char *path, int fd, uint64_t *address,
                         struct error *error)
{
    bool is_program = path == search->program;
    if (fd < 0)
        return is_program ? error_set(error, "cannot read %s: %s", path, strerror(-fd)) : ABSENT;
    search->path = path;
    search->fit = FIT_NONE;
    if (!(search->file = elf_file_open(fd, error)))
        return is_program ? error_prefix(error, "cannot read %s: ", path) : ABSENT;
    char root[32];
    snprintf(root, sizeof root, "/proc/%d/root", search->pid);
    struct elf_file *debug =
        search->exported_only ? NULL : debug_file_open(search->file, root, path);
    if (is_program)
        search->program_stripped = !debug && !elf_file_unstripped(search->file);
    elf_file_symbols(search->file, symbol_consider, search);
    if (debug && search->fit < FIT_EXACT)
        elf_file_symbols(debug, symbol_consider, search);
    int outcome = search->fit ? found_locate(search, address, error) : ABSENT;
    elf_file_close(debug);
    elf_file_close(search->file);
    return outcome;
}

/* Libraries are mapped downwards, so this is the order in which the loader searches them. */
static int libraries_search(struct search *search, bool exported_only, uint64_t *address,
                            struct error *error)
{
    int outcome = ABSENT;
    search->exported_only = exported_only;
    for (size_t i = search->maps.count; outcome == ABSENT && i--;) {
        const char *path = search->maps.items[i].path;
        if (*path != '/' || text_equal(path, search->program))
            continue;
        int fd = regular_file_open("/proc/%d/root%s", search->pid, path);
        outcome = object_search(search, path, fd, address, error);
    }
    return outcome;
}

static int absence_explain(const struct search *search, struct error *error)
{
    if (search->part)
        error_format(error, "the compiler left only a variant of it, %s", search->part);
    else if (search->program_stripped)
        error_format(error, "the program is stripped, so use a build with symbols");
    else if (search->suggestion.best[0])
        error_format(error, "did you mean '%s'?", search->suggestion.best);
    else
        error_format(error, "it may have been inlined, or be in a library that is loaded later");
    return error_prefix(error, "no function '%s' in %s or its libraries; ", search->name,
                        search->program);
}

int lookup_function(int pid, const char *name, uint64_t *address, struct error *error)
{
    struct search search = {.pid = pid, .name = name, .suggestion.word = name};
    int cause = process_maps_read(&search.maps, pid);
    if (cause < 0)
        return error_set(error, "cannot read /proc/%d/maps: %s", pid, strerror(-cause));
    char link[32];
    snprintf(link, sizeof link, "/proc/%d/exe", pid);
    if (readlink(link, search.program, sizeof search.program - 1) < 0)
        memcpy(search.program, link, sizeof link);
    int outcome =
        object_search(&search, search.program, regular_file_open("%s", link), address, error);
    /* The loader has private copies of malloc and strlen, which must not hide the C library's. */
    if (outcome == ABSENT)
        outcome = libraries_search(&search, true, address, error);
    if (outcome == ABSENT)
        outcome = libraries_search(&search, false, address, error);
    if (outcome == ABSENT)
        outcome = absence_explain(&search, error);
    free(search.part);
    process_maps_free(&search.maps);
    return outcome;
}
