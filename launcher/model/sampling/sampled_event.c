#include "model/sampling/sampled_event.h"

#include "base/array.h"
#include "base/text.h"
#include "model/event_name.h"
#include "model/metric_traits.h"

#include <string.h>

/* Terms that say how to sample, not what. */
static bool terms_only_sample(const char *terms)
{
    static const char *const names[] = {
        "period=", "freq=", "call-graph=", "stack-size=", "max-stack=", "time="};
    for (const char *at = terms;; at++) {
        bool known = false;
        for (size_t i = 0; i < COUNT_OF(names); i++)
            known |= text_starts_with(at, names[i]);
        at += strcspn(at, ",/");
        if (!known || *at != ',')
            return known && *at == '/';
    }
}

static char *sampled_event_canonical(const char *name)
{
    const char *slash = strchr(name, '/');
    if (!slash || !terms_only_sample(slash + 1))
        return event_name_canonical(name);
    const char *modifiers = strchr(slash + 1, '/') + 1;
    char *plain = xasprintf("%.*s%s%s", (int)(slash - name), name,
                            *modifiers && *modifiers != ':' ? ":" : "", modifiers);
    char *canonical = event_name_canonical(plain);
    free(plain);
    return canonical;
}

enum event_match sampled_event_match(const char *a, const char *b)
{
    if (strcmp(a, b) == 0)
        return MATCH_EXACT;
    char *left = sampled_event_canonical(a), *right = sampled_event_canonical(b);
    enum event_match match = MATCH_CANONICAL;
    if (strcmp(left, right) != 0) {
        right[event_name_modifier(right) - right] = '\0';
        match = event_name_is(left, right) ? MATCH_BUT_MODIFIERS : MATCH_NONE;
    }
    free(left);
    free(right);
    return match;
}

bool sampled_event_is_clock(const char *name)
{
    return metric_traits(name).cpu_clock;
}
