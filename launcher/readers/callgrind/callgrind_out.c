/* A file that Callgrind wrote, as one run: the sum of its dumps, and the profile of one event. */
#include "base/text.h"
#include "model/event_name.h"
#include "readers/callgrind/dumps.h"
#include "readers/formats.h"

struct dump_sum {
    struct result *result;
    const struct simulated_event *event; /* of the profile */
    struct profile *profile;
    struct costs sum;
    unsigned kinds; /* that every dump has */
    char *command;
    const char *object; /* of the last cost */
    bool managed;

    /* What tells whether the file holds one whole process. */
    size_t dump_count;
    int pid, thread;
    bool several_processes, several_threads, has_start, has_end;
};

static void head_take(void *context, const struct dump_head *head)
{
    struct dump_sum *file = context;
    if (!file->dump_count++) {
        pair_list *settings = &file->result->simulation;
        pair_list_set(settings, SIMULATION_ENGINE, *head->creator ? head->creator : "callgrind");
        if (head->kinds & COSTS_OF_CACHES && *head->caches)
            pair_list_set(settings, SIMULATION_CACHES, head->caches);
        file->command = *head->command ? xstrdup(head->command) : NULL;
        file->kinds = head->kinds;
        file->pid = head->pid;
        file->thread = head->thread;
    }
    file->kinds &= head->kinds;
    file->several_processes |= head->pid != file->pid;
    file->several_threads |= head->thread != file->thread;
    file->has_start |= head->part <= 1;
    file->has_end |= !*head->trigger || text_equal(head->trigger, "Program termination");
}

static void cost_take(void *context, const struct frame *frames, size_t depth,
                      const struct costs *costs)
{
    struct dump_sum *file = context;
    costs_add(&file->sum, costs);
    file->managed |= frames->object != file->object && object_is_managed(frames->object);
    file->object = frames->object;
    uint64_t count = costs_sum(costs, file->event->kinds);
    if (count)
        profile_add(file->profile, "", 0, frames, depth, (struct sample_sum){count, count});
}

static bool event_is_there(const struct dump_sum *file, const struct simulated_event *event)
{
    unsigned needed = event->kinds;
    /* Loads of the instruction cache only repeat the instructions where no cache was simulated. */
    if (event != simulated_events && needed == simulated_events->kinds)
        needed |= COSTS_OF_CACHES;
    return (file->kinds & needed) == needed;
}

static void extent_warn(const struct dump_sum *file, const char *name)
{
    static const char remedy[] = "each file is read as a run, so join those of one run with cat";
    struct result *result = file->result;
    if (file->several_processes)
        result_warn(result, "%s: this holds several processes, whose counts are added", name);
    if (!file->has_start || !file->has_end)
        result_warn(result, "%s: this holds only some of its run's dumps; %s", name, remedy);
    else if (file->thread && !file->several_threads)
        result_warn(result, "%s: this holds only thread %d; %s", name, file->thread, remedy);
    if (!file->sum.of[COST_INSTRUCTIONS])
        result_warn(result,
                    "%s: Callgrind collected nothing; check --toggle-collect, --collect-atstart "
                    "and --instr-atstart",
                    name);
}

static int run_push(struct dump_sum *file, const struct count_sink *sink, struct error *error)
{
    struct channel channels[EVENTS_MAX];
    struct increment increments[EVENTS_MAX];
    size_t count = 0;
    for (const struct simulated_event *event = simulated_events; event->name; event++) {
        if (!event_is_there(file, event))
            continue;
        channels[count] = (struct channel){.info = {.key = (char *)event->name,
                                                    .event = (char *)event->name,
                                                    .unit = "count",
                                                    .source = SOURCE_NAME_SIMULATED,
                                                    .user_only = true}};
        increments[count++] = (struct increment){(double)costs_sum(&file->sum, event->kinds)};
    }
    struct count_run run = {.channels = channels,
                            .channel_count = count,
                            .scope = file->several_processes ? SCOPE_TREE : SCOPE_PROCESS,
                            .command = file->command,
                            .hot = &file->profile};
    sink->begin(sink->context, &run);
    sink->interval(sink->context, &(struct interval){.increments = increments});
    return sink->end(sink->context, error);
}

static int event_choose(struct dump_sum *file, const char *name, struct error *error)
{
    char *canonical = event_name_canonical(name ? name : simulated_events->name);
    file->event = simulated_event_find(canonical);
    free(canonical);
    if (file->event)
        return 0;
    string_list names = {0};
    for (const struct simulated_event *event = simulated_events; event->name; event++)
        string_list_add(&names, event->name);
    char *joined = string_list_take_joined(&names, ", ");
    error_format(error, "--event: Callgrind does not count '%s'; choose among %s", name, joined);
    free(joined);
    return -1;
}

static int callgrind_read(struct input *input, const struct reader_target *target,
                          struct error *error)
{
    struct dump_sum file = {target->result};
    if (event_choose(&file, target->event, error) < 0)
        return -1;
    file.profile = profile_create(file.event->name);
    file.profile->simulated = file.profile->user_only = true;
    /* The file is in no order of cost, so a limit would cut heavy stacks as well as light ones. */
    file.profile->stack_limit = 0;
    int status =
        callgrind_dumps_read(input, &(struct dump_sink){&file, head_take, cost_take}, error);
    if (status == 0 && !event_is_there(&file, file.event))
        status = error_set(
            error, "--event: %s has no counts of %s; run Callgrind with --%s-sim=yes", input->name,
            file.event->name, file.event->kinds & COSTS_OF_BRANCHES ? "branch" : "cache");
    if (status == 0) {
        extent_warn(&file, input->name);
        pair_list_set(&target->result->simulation, SIMULATION_CODE,
                      file.managed ? SIMULATION_CODE_MANAGED : SIMULATION_CODE_NATIVE);
        status = run_push(&file, target->sink, error);
    }
    profile_free(file.profile);
    free(file.command);
    return status;
}

static bool callgrind_detect(char *line)
{
    line = text_trim(line);
    return text_equal(line, "# callgrind format") || text_starts_with(line, "creator: callgrind-");
}

const struct text_format callgrind_format = {callgrind_detect, callgrind_read};
