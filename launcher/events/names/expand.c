#include "events/names/expand.h"

#include "base/text.h"
#include "events/names/resolve.h"
#include "events/names/tracepoint.h"
#include "model/limits.h"
#include "model/simulation.h"

#include <string.h>

static const char default_events[] = "task-clock,context-switches,cpu-migrations,page-faults,"
                                     "cycles,instructions,branches,branch-misses";

/* With the four hardware events above, those of JMH's perfnorm. */
static const char detailed_events[] =
    "L1-dcache-loads,L1-dcache-load-misses,L1-dcache-stores,L1-dcache-store-misses,"
    "L1-icache-loads,L1-icache-load-misses,LLC-loads,LLC-load-misses,LLC-stores,LLC-store-misses,"
    "dTLB-loads,dTLB-load-misses,dTLB-stores,dTLB-store-misses,iTLB-loads,iTLB-load-misses,"
    "stalled-cycles-frontend,stalled-cycles-backend";

struct expansion {
    event_list *events;
    struct machine *machine;
    string_list *warnings;
    unsigned braces_count;
};

static bool events_equal(const struct event *a, const struct event *b)
{
    if (!text_equal(a->planned.info.event, b->planned.info.event) ||
        a->encodings.count != b->encodings.count)
        return false;
    for (size_t i = 0; i < a->encodings.count; i++) {
        const struct perf_event_attr *x = &a->encodings.items[i].attr;
        const struct perf_event_attr *y = &b->encodings.items[i].attr;
        /* The settings that a canonical name does not show. */
        if (x->type != y->type || x->config != y->config || x->config1 != y->config1 ||
            x->config2 != y->config2 || x->exclude_kernel != y->exclude_kernel ||
            x->exclude_user != y->exclude_user || x->exclude_guest != y->exclude_guest ||
            x->exclude_host != y->exclude_host || x->exclude_idle != y->exclude_idle)
            return false;
    }
    return true;
}

static struct event *key_find(const event_list *events, const char *key)
{
    ARRAY_EACH (event, events)
        if (strcmp(event->planned.info.key, key) == 0)
            return event;
    return NULL;
}

/* The event that stands in for this one. Every spelling that the user typed stays a key. */
static struct event *twin_find(const event_list *events, const struct event *event)
{
    ARRAY_EACH (other, events)
        if (events_equal(other, event) &&
            (!event->planned.named || !other->planned.named ||
             strcmp(other->planned.info.key, event->planned.info.key) == 0))
            return other;
    return NULL;
}

static void twin_fold(struct expansion *expansion, struct event *twin, const struct event *event)
{
    if (!twin->braces) {
        twin->braces = event->braces;
        twin->weak = event->weak;
    } else if (event->braces && event->braces != twin->braces && twin->kind != GROUP_SOFTWARE) {
        char *warning = xasprintf("%s is in several groups; it is counted once, with the first",
                                  twin->planned.info.key);
        if (!string_list_has(expansion->warnings, warning))
            string_list_add(expansion->warnings, warning);
        free(warning);
    }
}

/* Takes the event over, whatever the outcome. */
static int event_append(struct expansion *expansion, struct event *event, struct error *error)
{
    const char *key = event->planned.info.key;
    if (key_find(expansion->events, key) || strcmp(key, METRIC_TIME) == 0 ||
        strcmp(key, METRIC_OTHER_THREADS) == 0) {
        error_format(error, "two metrics are named '%s'; give the event another name", key);
    } else if (expansion->events->count == EVENTS_MAX) {
        error_format(error, "more than %d events, which is the limit; name fewer", EVENTS_MAX);
    } else {
        *array_push(expansion->events) = *event;
        return 0;
    }
    event_free(event);
    return -1;
}

static int spec_add(struct expansion *expansion, const struct event_spec *spec, bool named,
                    struct error *error)
{
    struct event event;
    int status = event_resolve(&event, expansion->machine, spec, error);
    event.planned.named = named;
    struct event *twin = status == 0 ? twin_find(expansion->events, &event) : NULL;
    if (status == 0 && !twin)
        return event_append(expansion, &event, error);
    if (twin)
        twin_fold(expansion, twin, &event);
    event_free(&event);
    return status;
}

/* A pattern of tracepoints that matches none is left to be refused as a name. */
static int pattern_add(struct expansion *expansion, const struct event_spec *spec, bool named,
                       struct error *error)
{
    string_list names = {0};
    if (strpbrk(spec->name, "*?[") && strchr(spec->name, ':') && !strchr(spec->name, '/')) {
        struct tracefs tracefs = tracefs_find(expansion->machine);
        if (tracefs.path)
            tracepoint_list(tracefs.path, spec->name, &names);
        free(tracefs.path);
    }
    int status = names.count ? 0 : spec_add(expansion, spec, named, error);
    ARRAY_EACH (name, &names)
        if (status == 0)
            status = spec_add(expansion, &(struct event_spec){*name, spec->suffix, spec->braces},
                              named, error);
    string_list_free(&names);
    return status;
}

static int list_add(struct expansion *expansion, const char *text, bool named, struct error *error)
{
    struct spec_list list = {.braces_count = expansion->braces_count};
    int status = spec_list_parse(&list, text, error);
    ARRAY_EACH (spec, &list.specs)
        if (status == 0)
            status = pattern_add(expansion, spec, named, error);
    expansion->braces_count = list.braces_count;
    spec_list_free(&list);
    return status;
}

/* The analysis finds this event by its key, so one with exactly that key must come of it. */
static int per_add(struct expansion *expansion, const char *per, struct error *error)
{
    struct event *known = key_find(expansion->events, per), event;
    if (!known) {
        if (event_resolve_one(&event, expansion->machine, per, error) < 0) {
            event_free(&event);
            return error_prefix(error, "--per: ");
        }
        xreplace(&event.planned.info.key, per);
        event.planned.named = true;
        known = twin_find(expansion->events, &event);
        if (!known)
            return event_append(expansion, &event, error);
        xreplace(&known->planned.info.key, per);
        event_free(&event);
    }
    known->planned.named = true;
    return 0;
}

/* A simulation always counts instructions, since nothing else gates by default. */
static int simulated_add(struct expansion *expansion, bool detailed, struct error *error)
{
    for (const struct simulated_event *event = simulated_events; event->name; event++) {
        bool known = false;
        ARRAY_EACH (other, expansion->events)
            known |= simulated_event_find(other->planned.info.event) == event;
        if (!known && (detailed || event_is_instructions(event->name)) &&
            list_add(expansion, event->name, false, error) < 0)
            return -1;
    }
    return 0;
}

static int defaults_add(struct expansion *expansion, const struct plan_request *request,
                        struct error *error)
{
    if (request->simulate)
        return simulated_add(expansion, request->detailed, error);
    if ((!expansion->events->count || request->detailed) &&
        list_add(expansion, default_events, false, error) < 0)
        return -1;
    return request->detailed ? list_add(expansion, detailed_events, false, error) : 0;
}

int events_expand(event_list *events, struct machine *machine, const struct plan_request *request,
                  string_list *warnings, struct error *error)
{
    struct expansion expansion = {events, machine, warnings};
    size_t list_count = request->lists ? request->lists->count : 0;
    for (size_t i = 0; i < list_count; i++)
        if (list_add(&expansion, request->lists->items[i], true, error) < 0)
            return -1;
    if (defaults_add(&expansion, request, error) < 0)
        return -1;
    return request->per ? per_add(&expansion, request->per, error) : 0;
}
