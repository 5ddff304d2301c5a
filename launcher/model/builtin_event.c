#include "model/builtin_event.h"

#include "base/array.h"
#include "base/number.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Headers before Linux 5.13 lack this. */
enum { SW_CGROUP_SWITCHES = 11 };

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id

static const struct generic {
    const char *name, *alias;
    uint32_t type;
    uint64_t config;
    const char *description;
} generics[] = {
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK), "time on a CPU"},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK), "time on a CPU, by the CPU's own timer"},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "times that a thread left its CPU"},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "moves to another CPU"},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), "page faults of any kind"},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), "page faults served from memory"},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), "page faults that waited for storage"},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS), "unaligned accesses that trapped"},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS), "instructions that the kernel emulated"},
    {"cgroup-switches", NULL, PERF_TYPE_SOFTWARE, SW_CGROUP_SWITCHES,
     "switches to a thread of another cgroup"},
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "CPU cycles"},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS), "instructions retired"},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "branches retired"},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES), "mispredicted branches"},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES), "accesses, usually to the last cache"},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES), "misses, usually of the last cache"},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES), "cycles of the bus clock"},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), "cycles at a fixed frequency"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "cycles without an instruction to issue"},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "cycles that waited for data or an execution unit"},
};

/* The three parts of a cache event, each in the order of its ids, the usual spelling first. */
enum { SPELLINGS = 5, LOAD = 1, STORE = 2, PREFETCH = 4 };

static const struct {
    const char *spellings[SPELLINGS], *description;
    unsigned operations;
} caches[] = {
    {{"L1-dcache", "l1-d", "l1d", "L1-data"}, "level 1 data cache", LOAD | STORE | PREFETCH},
    {{"L1-icache", "l1-i", "l1i", "L1-instruction"}, "level 1 instruction cache", LOAD | PREFETCH},
    {{"LLC", "L2"}, "last-level cache", LOAD | STORE | PREFETCH},
    {{"dTLB", "d-tlb", "Data-TLB"}, "data TLB", LOAD | STORE | PREFETCH},
    {{"iTLB", "i-tlb", "Instruction-TLB"}, "instruction TLB", LOAD},
    {{"branch", "bpu", "btb", "bpc"}, "branch predictor", LOAD},
    {{"node"}, "local memory", LOAD | STORE | PREFETCH},
};

static const char *const operations[][SPELLINGS] = {
    {"load", "loads", "read"},
    {"store", "stores", "write"},
    {"prefetch", "prefetches", "speculative-read", "speculative-load"},
};

static const char *const results[][SPELLINGS] = {
    {"refs", "Reference", "ops", "access"},
    {"misses", "miss"},
};

static void generic_describe(const struct generic *generic, struct builtin *builtin)
{
    *builtin = (struct builtin){.type = generic->type, .config = generic->config};
    snprintf(builtin->name, sizeof builtin->name, "%s", generic->name);
    snprintf(builtin->description, sizeof builtin->description, "%s", generic->description);
}

/* False for an operation that the cache does not have. */
static bool cache_describe(size_t cache, size_t operation, bool misses, struct builtin *builtin)
{
    *builtin = (struct builtin){.type = PERF_TYPE_HW_CACHE,
                                .config = cache | operation << 8 | (uint64_t)misses << 16};
    snprintf(builtin->name, sizeof builtin->name, "%s-%s%s", caches[cache].spellings[0],
             operations[operation][!misses], misses ? "-misses" : "");
    snprintf(builtin->description, sizeof builtin->description, "%s %s the %s",
             operations[operation][1], misses ? "that missed" : "that went to",
             caches[cache].description);
    return caches[cache].operations & 1U << operation;
}

/* Moves *text past one of the spellings and the dash after it. */
static bool part_take(const char **text, const char *const *spellings)
{
    for (size_t i = 0; i < SPELLINGS && spellings[i]; i++) {
        size_t length = strlen(spellings[i]);
        if (strncasecmp(*text, spellings[i], length) != 0)
            continue;
        const char *rest = *text + length;
        if (!*rest || (rest[0] == '-' && rest[1])) {
            *text = rest + (*rest == '-');
            return true;
        }
    }
    return false;
}

static bool cache_find(const char *name, struct builtin *builtin)
{
    size_t cache = 0, operation = 0;
    while (cache < COUNT_OF(caches) && !part_take(&name, caches[cache].spellings))
        cache++;
    if (cache == COUNT_OF(caches))
        return false;
    while (operation < COUNT_OF(operations) && !part_take(&name, operations[operation]))
        operation++;
    bool misses = !part_take(&name, results[0]) && part_take(&name, results[1]);
    /* Without an operation, loads are meant. */
    return !*name && cache_describe(cache, operation % COUNT_OF(operations), misses, builtin);
}

static bool raw_find(const char *name, struct builtin *builtin)
{
    *builtin = (struct builtin){.type = PERF_TYPE_RAW};
    if (name[0] != 'r' || !number_parse_unsigned(name + 1, 16, &builtin->config))
        return false;
    snprintf(builtin->name, sizeof builtin->name, "r%llx", (unsigned long long)builtin->config);
    return true;
}

bool builtin_find(const char *name, struct builtin *builtin)
{
    for (const struct generic *each = generics; each < generics + COUNT_OF(generics); each++) {
        if (strcasecmp(name, each->name) == 0 ||
            (each->alias && strcasecmp(name, each->alias) == 0)) {
            generic_describe(each, builtin);
            return true;
        }
    }
    return cache_find(name, builtin) || raw_find(name, builtin);
}

const char *builtin_software_name(uint64_t config)
{
    for (const struct generic *each = generics; each < generics + COUNT_OF(generics); each++)
        if (each->type == PERF_TYPE_SOFTWARE && each->config == config)
            return each->name;
    return NULL;
}

void builtin_each(void (*visit)(void *context, const struct builtin *builtin), void *context)
{
    struct builtin builtin;
    for (size_t i = 0; i < COUNT_OF(generics); i++) {
        generic_describe(&generics[i], &builtin);
        visit(context, &builtin);
    }
    for (size_t cache = 0; cache < COUNT_OF(caches); cache++)
        for (size_t i = 0; i < 2 * COUNT_OF(operations); i++)
            if (cache_describe(cache, i / 2, i % 2, &builtin))
                visit(context, &builtin);
}
