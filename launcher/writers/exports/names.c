#include "writers/exports/names.h"

#include "base/text.h"

#include <string.h>

const char *export_name_claim(struct intern *taken, char *name)
{
    char *clean = text_to_utf8(name), *unique = xstrdup(clean);
    for (size_t number = 2; intern_find(taken, unique, strlen(unique)) != INTERN_NONE; number++) {
        free(unique);
        unique = xasprintf("%s#%zu", clean, number);
    }
    uint32_t id = intern_add(taken, unique, strlen(unique));
    free(unique);
    free(clean);
    free(name);
    return intern_text(taken, id);
}
