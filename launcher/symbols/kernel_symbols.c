#include "symbols/kernel_symbols.h"

#include "base/input.h"
#include "symbols/demangle.h"

/* kallsyms has no sizes. This keeps its last function from naming all that lies above it. */
enum { FUNCTION_MAX_BYTES = 128 << 10 };

/* "ADDRESS TYPE NAME", and a tab before a module's name. */
static int line_add(void *context, char *line, struct error *error)
{
    (void)error;
    struct kernel_symbols *table = context;
    char *at;
    uint64_t start = strtoull(line, &at, 16);
    if (!start || strlen(at) < 4 || !strchr("tTwW", at[1]))
        return 0;
    char *name = at + 3;
    name[strcspn(name, "\t")] = '\0';
    *array_push(&table->symbols) = (struct kernel_symbol){start, (uint32_t)table->names.count,
                                                          2 * (*name != '_') + (at[1] == 'T')};
    char *plain = symbol_is_mangled(name) ? symbol_demangle(name, true) : NULL;
    for (const char *letter = plain ? plain : name; *letter; letter++)
        *array_push(&table->names) = *letter;
    *array_push(&table->names) = '\0';
    free(plain);
    return 0;
}

static int start_order(const void *left, const void *right)
{
    const struct kernel_symbol *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

void kernel_symbols_read(struct kernel_symbols *table, const char *path)
{
    struct input input;
    struct error ignored;
    if (input_open(&input, path, &ignored) == 0)
        input_read_lines(&input, line_add, table, &ignored);
    input_close(&input);
    if (table->symbols.count)
        qsort(table->symbols.items, table->symbols.count, sizeof *table->symbols.items,
              start_order);
}

const char *kernel_symbols_find(const struct kernel_symbols *table, uint64_t address,
                                uint64_t *offset)
{
    size_t above = 0;
    for (size_t end = table->symbols.count; above < end;) {
        size_t middle = above + (end - above) / 2;
        if (table->symbols.items[middle].start <= address)
            above = middle + 1;
        else
            end = middle;
    }
    const struct kernel_symbol *symbol = above ? &table->symbols.items[above - 1] : NULL;
    if (!symbol || address - symbol->start >= FUNCTION_MAX_BYTES)
        return NULL;
    *offset = address - symbol->start;
    return table->names.items + symbol->name_at;
}

void kernel_symbols_free(struct kernel_symbols *table)
{
    array_free(&table->symbols);
    array_free(&table->names);
}
