/* The kernel's functions. There are over 100,000, so they are kept more tightly than in a
 * symbol_table, and without the text that they came from. A zeroed table is empty. */
#pragma once

#include "base/array.h"

#include <stdint.h>

struct kernel_symbol {
    uint64_t start;
    uint32_t name_at; /* in names */
    uint32_t rank;    /* of those with one start, the highest wins */
};

struct kernel_symbols {
    ARRAY(struct kernel_symbol) symbols;
    ARRAY(char) names;
};

/* Reads a file like /proc/kallsyms. Leaves the table empty where the kernel hides its addresses. */
void kernel_symbols_read(struct kernel_symbols *table, const char *path);

/* The name of the function at that address, which lives as long as the table; or NULL. */
const char *kernel_symbols_find(const struct kernel_symbols *table, uint64_t address,
                                uint64_t *offset);

void kernel_symbols_free(struct kernel_symbols *table);
