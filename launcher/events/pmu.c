#include "events/pmu.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

/* Whether the PMU has that file. A list that is empty, as with every CPU offline, stays so. */
static bool cpus_load(struct pmu *pmu, const char *file)
{
    struct error ignored;
    char *text = file_read("%s/%s", pmu->path, file);
    if (!text)
        return false;
    id_list_parse(&pmu->cpus, text, &ignored);
    free(text);
    return true;
}

struct pmu *pmu_load(const char *folder, const char *name)
{
    uint64_t type;
    char *text = file_read("%s/%s/type", folder, name);
    bool valid = text && number_parse_unsigned(text, 10, &type);
    free(text);
    if (!valid)
        return NULL;
    struct pmu *pmu = xcalloc(1, sizeof *pmu);
    pmu->name = xstrdup(name);
    pmu->path = xasprintf("%s/%s", folder, name);
    pmu->type = (uint32_t)type;
    if (strcmp(name, "cpu") == 0 || strcmp(name, "cpum_cf") == 0)
        pmu->core = true;
    else if (cpus_load(pmu, "cpus"))
        pmu->core = pmu->cpus.count > 0;
    else
        pmu->uncore = cpus_load(pmu, "cpumask") && pmu->cpus.count > 0;
    return pmu;
}

void pmu_free(struct pmu *pmu)
{
    if (!pmu)
        return;
    free(pmu->name);
    free(pmu->path);
    array_free(&pmu->cpus);
    free(pmu);
}

static bool name_matches(const char *name, const char *word)
{
    if (fnmatch(word, name, 0) == 0)
        return true;
    if (!text_starts_with(name, word))
        return false;
    const char *rest = name + strlen(word);
    return rest[0] == '_' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")];
}

bool pmu_answers_to(const struct pmu *pmu, const char *word)
{
    return name_matches(pmu->name, word) || (text_starts_with(pmu->name, "uncore_") &&
                                             name_matches(pmu->name + strlen("uncore_"), word));
}

void pmu_list_aliases(const struct pmu *pmu, string_list *names)
{
    static const char *const properties[] = {".scale", ".unit", ".per-pkg", ".snapshot"};
    string_list files = {0};
    folder_list(&files, "%s/events", pmu->path);
    ARRAY_EACH (file, &files) {
        bool property = false;
        for (size_t i = 0; i < COUNT_OF(properties); i++)
            property = property || text_ends_with(*file, properties[i]);
        if (!property)
            string_list_add(names, *file);
    }
    string_list_free(&files);
}

char *pmu_find_alias(const struct pmu *pmu, const char *word)
{
    string_list names = {0};
    char *found = NULL;
    pmu_list_aliases(pmu, &names);
    ARRAY_EACH (name, &names)
        if (strcasecmp(*name, word) == 0)
            xreplace(&found, *name);
    string_list_free(&names);
    return found;
}
