#include "unit.h"

#include "symbols/demangle.h"
#include "symbols/lookup.h"
#include "symbols/program.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#define SELF "/proc/self/exe"
#define SPECIMEN(function, symbol, value)                                                          \
    int function(void) __asm__(symbol);                                                            \
    int function(void)                                                                             \
    {                                                                                              \
        return value;                                                                              \
    }

SPECIMEN(parse_int, "_ZN8specimen5parseEi", 1)
SPECIMEN(parse_double, "_ZN8specimen5parseEd", 2)
SPECIMEN(print_int, "_ZN8specimen5printEi", 3)
SPECIMEN(print_int_cold, "_ZN8specimen5printEi.cold", 4)
SPECIMEN(rust_sort, "_ZN8specimen4sort17h0123456789abcdefE", 5)
SPECIMEN(variant, "specimen_folded.constprop.0", 6)

static uint64_t address_of(const char *name)
{
    struct error error;
    uint64_t address;
    return lookup_function(getpid(), name, &address, &error) == 0 ? address : 0;
}

static bool refused_with(const char *name, const char *words)
{
    struct error error;
    uint64_t address;
    return lookup_function(getpid(), name, &address, &error) < 0 && strstr(error.text, words);
}

static bool demangles_to(const char *symbol, const char *expected)
{
    char *plain = symbol_demangle(symbol, true);
    bool equal = strcmp(plain, expected) == 0;
    free(plain);
    return equal;
}

TEST(functions_are_found_by_symbol_or_source_name)
{
    CU_ASSERT_EQUAL(address_of("refused_by_nothing_at_all"), 0);
    CU_ASSERT_EQUAL(address_of("lookup_function"), (uintptr_t)lookup_function);
    CU_ASSERT_EQUAL(address_of("_ZN8specimen5parseEi"), (uintptr_t)parse_int);
    CU_ASSERT_EQUAL(address_of("specimen::parse(double)"), (uintptr_t)parse_double);
    CU_ASSERT_EQUAL(address_of("specimen::print"), (uintptr_t)print_int);
    CU_ASSERT_EQUAL(address_of("specimen::sort"), (uintptr_t)rust_sort);
}

TEST(library_functions_are_those_that_the_loader_binds)
{
    /* Plain, IFUNCs and several versions. A sanitizer would wrap the better known ones. */
    static const char *const names[] = {"getppid", "rawmemchr", "wmemcmp", "nftw", "sin", "exp"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        CU_ASSERT_EQUAL(address_of(names[i]), (uintptr_t)dlsym(RTLD_DEFAULT, names[i]));
}

TEST(a_name_that_fits_none_or_several_is_explained)
{
    CU_ASSERT(refused_with("lookup_functoin", "did you mean 'lookup_function'?"));
    CU_ASSERT(refused_with("specimen::parse", "_ZN8specimen5parseEd for specimen::parse(double)"));
    CU_ASSERT(refused_with("specimen_folded", "specimen_folded.constprop.0"));
    CU_ASSERT(refused_with("metric_status_names", "no function"));
}

TEST(names_are_demangled)
{
    CU_ASSERT(demangles_to("_ZNK2ns3Box3getEi@@V1", "ns::Box::get(int) const"));
    CU_ASSERT(demangles_to("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"));
    CU_ASSERT(demangles_to("_RNvCs1234_7mycrate4main", "mycrate::main"));
    CU_ASSERT(demangles_to("_Zebra", "_Zebra"));
    CU_ASSERT(demangles_to("i", "i"));
}

TEST(a_program_is_inspected_without_running_it)
{
    struct program program;
    program_inspect(&program, SELF);
    CU_ASSERT(program.elf && !program.is_static && string_list_has(&program.needed, "libc.so.6"));
    program_free(&program);
    CU_ASSERT(program_defines(SELF, "program_inspect"));
    CU_ASSERT(!program_defines(SELF, "program_inspec") && !program_defines(SELF, "getpid"));

    static const char *const others[] = {"/etc/passwd", "/dev/zero", "/", "/no/such/file"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        program_inspect(&program, others[i]);
        CU_ASSERT(!program.elf && !program.is_static && !program_defines(others[i], "main"));
    }
}
