#include "symbols/elf_symbols.h"

#include "base/id_map.h"

#include <elf.h>
#include <string.h>
#include <sys/param.h>

/* Among aliases the one that callers know wins: malloc, not __libc_malloc. */
static uint32_t symbol_rank(const struct elf_symbol *symbol, size_t length)
{
    uint32_t rank = symbol->size != 0;
    rank = rank << 1 | symbol->function;
    rank = rank << 1 | !symbol->superseded;
    rank = rank << 1 | !symbol->local;
    rank = rank << 2 | (3 - MIN(3, strspn(symbol->name, "_")));
    rank = rank << 1 | !symbol->weak;
    return rank << 8 | (255 - MIN(255, length));
}

static void symbol_add(void *context, const struct elf_symbol *symbol)
{
    struct symbol_table *table = context;
    if (!symbol->in_code)
        return;
    /* An @ starts a version, except in the import path of a Go function. */
    size_t length = strcspn(symbol->name, "@/");
    if (symbol->name[length] == '/')
        length = strlen(symbol->name);
    *array_push(&table->symbols) = (struct symbol){
        .start = symbol->address,
        .end = symbol->size ? symbol->address + symbol->size : symbol->section_end,
        .name = symbol->name,
        .length = (uint32_t)length,
        .rank = symbol_rank(symbol, length),
        .open_ended = !symbol->size,
    };
}

struct stubs {
    struct symbol_table *table;
    ARRAY(struct symbol) entries;
    struct id_map by_slot; /* the low half of the address that each jumps through */
};

static uint32_t word_at(const unsigned char *code)
{
    uint32_t word;
    memcpy(&word, code, sizeof word);
    return word;
}

/* jmp *SLOT(%rip), perhaps after endbr64 and a bnd prefix. Gives the slot, or 0. */
static uint64_t x86_stub_decode(const unsigned char *code, size_t size, uint64_t address)
{
    size_t at = word_at(code) == 0xfa1e0ff3 ? 4 : 0;
    at += code[at] == 0xf2;
    if (at + 6 > size || code[at] != 0xff || code[at + 1] != 0x25)
        return 0;
    return address + at + 6 + (uint64_t)(int32_t)word_at(code + at + 2);
}

/* adrp x16, PAGE; ldr x17, [x16, OFFSET]. Only the low half of the result is right. */
static uint64_t arm_stub_decode(const unsigned char *code, uint64_t address)
{
    uint32_t adrp = word_at(code), load = word_at(code + 4);
    if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
    return (address & ~UINT64_C(0xfff)) + (pages << 12) + (load >> 10 & 0xfff) * 8;
}

/* Until a PLT entry has a name, its `reach` field holds its GOT slot. */
static void stubs_scan(struct stubs *stubs, const struct elf_file *file, const char *section)
{
    enum { STUB_MIN_BYTES = 8, STUB_BYTES = 16 };
    uint64_t address;
    size_t size;
    const unsigned char *code = elf_file_section(file, section, &address, &size);
    bool x86 = elf_file_machine(file) == EM_X86_64;
    if (!code || (!x86 && elf_file_machine(file) != EM_AARCH64))
        return;
    for (size_t at = 0; at + STUB_MIN_BYTES <= size; at += x86 ? STUB_MIN_BYTES : 4) {
        uint64_t slot = x86 ? x86_stub_decode(code + at, size - at, address + at)
                            : arm_stub_decode(code + at, address + at);
        if (slot)
            *array_push(&stubs->entries) = (struct symbol){
                .start = address + at,
                .end = address + MIN(at + STUB_BYTES, size),
                .rank = UINT32_MAX,
                .open_ended = true,
                .stub = true,
                .reach = slot,
            };
    }
}

static void stub_name(void *context, const struct elf_slot *slot)
{
    struct stubs *stubs = context;
    struct symbol *stub = id_map_get(&stubs->by_slot, (uint32_t)slot->address);
    const struct symbol *resolver =
        stub && !slot->name ? symbol_table_find(stubs->table, slot->resolver) : NULL;
    if (resolver || (stub && slot->name)) {
        stub->name = resolver ? resolver->name : slot->name;
        stub->length = resolver ? resolver->length : (uint32_t)strlen(slot->name);
    }
}

static void stubs_add(struct symbol_table *table, const struct elf_file *file)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    struct stubs stubs = {.table = table};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        stubs_scan(&stubs, file, sections[i]);
    ARRAY_EACH (stub, &stubs.entries)
        id_map_set(&stubs.by_slot, (uint32_t)stub->reach, stub);
    if (stubs.entries.count)
        elf_file_slots(file, stub_name, &stubs);
    ARRAY_EACH (stub, &stubs.entries)
        if (stub->length)
            *array_push(&table->symbols) = *stub;
    id_map_free(&stubs.by_slot, NULL);
    array_free(&stubs.entries);
}

bool elf_symbols_load(struct symbol_table *table, const struct elf_file *file,
                      const struct elf_file *debug)
{
    bool intact = elf_file_symbols(file, symbol_add, table);
    if (debug && !elf_file_symbols(debug, symbol_add, table))
        intact = false;
    symbol_table_seal(table);
    stubs_add(table, file);
    symbol_table_seal(table);
    return intact;
}
