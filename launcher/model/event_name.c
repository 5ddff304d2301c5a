#include "model/event_name.h"

#include "base/alloc.h"
#include "base/text.h"
#include "model/builtin_event.h"

#include <string.h>

/* A cache's bare name, which perf takes for its loads, is too often some other word: "node". */
static bool builtin_find_named(const char *name, struct builtin *builtin)
{
    return builtin_find(name, builtin) && builtin->type != PERF_TYPE_RAW &&
           (builtin->type != PERF_TYPE_HW_CACHE || strchr(name, '-'));
}

/* Where the modifiers start in name, or its end. */
static const char *modifiers_find(const char *name)
{
    const char *end = name + strlen(name), *start = end;
    while (start > name && strchr("ukhHGIpPSDWeb", start[-1]))
        start--;
    return start > name && (start[-1] == ':' || start[-1] == '/') ? start : end;
}

char *event_name_canonical(const char *name)
{
    /* perf also prints a PMU's event as "cpu_core/cycles:u/". */
    char *spelling = xstrdup(name);
    bool closed = text_ends_with(spelling, "/");
    if (closed)
        spelling[strlen(spelling) - 1] = '\0';
    char *modifiers = (char *)modifiers_find(spelling);
    if (closed && *modifiers && modifiers[-1] == '/')
        modifiers += strlen(modifiers);
    bool user = strchr(modifiers, 'u'), kernel = strchr(modifiers, 'k');
    /* A count of guests or of the hypervisor alone is another event: it must not stand in for the
     * plain one in a ratio or a comparison. */
    const char *apart = strchr(modifiers, 'G') && !strchr(modifiers, 'H') ? ":G"
                        : strchr(modifiers, 'h') && !user && !kernel      ? ":h"
                                                                          : "";
    if (*modifiers)
        modifiers[modifiers[-1] == ':' ? -1 : 0] = '\0';

    struct builtin builtin;
    const char *base = builtin_find_named(spelling, &builtin) ? builtin.name : spelling;
    const char *modifier = user == kernel ? "" : user ? ":u" : ":k";
    char *canonical = xasprintf("%s%s%s%s", base, closed ? "/" : "", apart, modifier);
    free(spelling);
    return canonical;
}

const char *event_name_modifier(const char *canonical)
{
    bool modified = text_ends_with(canonical, ":u") || text_ends_with(canonical, ":k");
    return canonical + strlen(canonical) - (modified ? 2 : 0);
}

bool event_name_is(const char *canonical, const char *base)
{
    return text_starts_with(canonical, base) &&
           canonical + strlen(base) == event_name_modifier(canonical);
}

bool event_name_is_builtin(const char *canonical)
{
    struct builtin builtin;
    char *base = xstrndup(canonical, (size_t)(event_name_modifier(canonical) - canonical));
    bool found = builtin_find_named(base, &builtin);
    free(base);
    return found;
}
