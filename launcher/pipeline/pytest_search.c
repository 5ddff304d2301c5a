#include "pipeline/pytest_search.h"

#include "base/file.h"

#include <fnmatch.h>
#include <fts.h>
#include <regex.h>
#include <string.h>
#include <unistd.h>

enum { ENTRIES_MAX = 20000 };

static bool file_has_benchmark(const char *path, const regex_t *test)
{
    char *source = file_read("%s", path);
    bool found = source && regexec(test, source, 0, NULL, 0) == 0;
    free(source);
    return found;
}

/* Under a folder it looks at the files that pytest collects by default. */
static bool tree_has_benchmark(char *root, const regex_t *test)
{
    FTS *tree = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    bool found = false;
    FTSENT *entry;
    for (int seen = 0; tree && !found && seen < ENTRIES_MAX && (entry = fts_read(tree)); seen++) {
        const char *name = entry->fts_name;
        bool named = entry->fts_level == FTS_ROOTLEVEL;
        if (!named && fnmatch("@(.*|site-packages|node_modules|build)", name, FNM_EXTMATCH) == 0)
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F &&
                 fnmatch(named ? "*.py" : "@(test_*|*_test).py", name, FNM_EXTMATCH) == 0)
            found = file_has_benchmark(entry->fts_path, test);
    }
    if (tree)
        fts_close(tree);
    return found;
}

bool pytest_has_benchmarks(const string_list *command)
{
    regex_t test;
    if (regcomp(&test, "def [[:alnum:]_]+\\([^)]*\\<benchmark\\>", REG_EXTENDED | REG_NOSUB) != 0)
        alloc_failed();
    bool found = false, any_named = false;
    size_t first = 1;
    while (first < command->count && !strstr(basename(command->items[first - 1]), "test"))
        first++;
    for (size_t i = first; i < command->count && !found; i++) {
        char *path = xstrndup(command->items[i], strcspn(command->items[i], ":"));
        any_named |= access(path, F_OK) == 0;
        found = tree_has_benchmark(path, &test);
        free(path);
    }
    found = found || (!any_named && tree_has_benchmark(".", &test));
    regfree(&test);
    return found;
}
