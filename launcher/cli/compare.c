#include "analysis/compare/compare.h"
#include "base/text.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/gate_options.h"
#include "cli/measure_options.h"
#include "cli/message.h"
#include "cli/output.h"
#include "pipeline/load.h"
#include "writers/comparison/formats.h"
#include "writers/comparison/view.h"

enum { EXIT_GATE_FAILED = 1, DEFAULT_RUNS = 10, WARNINGS_SHOWN_MAX = 20 };

struct compare_settings {
    string_list commands, files; /* the files are borrowed */
    string_list live_options;    /* the names of those given that only -c has a use for */
    bool quiet;
    struct gate_rules gate;
    struct outputs outputs;
    struct measure_options measure;
    struct subject subjects[SIDE_COUNT];
};

static const struct option_spec live_options[] = {
    {"command", 'c', "COMMAND",
     "measure this instead of reading a file; give the base, then the new one. It is split into "
     "words and run without a shell, 10 times unless --runs says otherwise",
     OPTION_LIST, offsetof(struct compare_settings, commands)},
    {"quiet", 'q', NULL, "show no progress", OPTION_FLAG, offsetof(struct compare_settings, quiet)},
    {0},
};

static const struct option_spec output_options[] =
    OUTPUT_OPTIONS("table, json, markdown, html or junit", ENDINGS(".md, .html or .xml"));

static const struct option_group groups[] = {
    {"The gate", gate_options, offsetof(struct compare_settings, gate)},
    {"Output", output_options, offsetof(struct compare_settings, outputs)},
    {"Measuring two commands", live_options, 0},
    MEASURE_OPTION_GROUPS(offsetof(struct compare_settings, measure)),
    {0},
};

static void option_given(void *context, const struct option_group *group,
                         const struct option_spec *option)
{
    struct compare_settings *settings = context;
    bool for_files = group->options == gate_options || group->options == output_options;
    for (const struct option_spec *each = import_options; each->name; each++)
        for_files |= text_equal(each->name, option->name);
    if (!for_files && !string_list_has(&settings->live_options, option->name))
        string_list_add(&settings->live_options, option->name);
}

/* With files these are an error, not a warning: the user would believe that other things gate. */
static bool measurement_is_steered(const struct measure_options *options)
{
    const struct measure_options usual = MEASURE_OPTIONS_DEFAULT;
    return options->events.count || options->detailed || options->no_multiplex || options->strict ||
           options->scope_given || options->pids.count || options->tids.count ||
           options->cpus.count || options->system_wide || options->no_inherit || options->runs ||
           options->warmup || options->ignore_failure || options->agent || options->control ||
           options->rules.per || options->rules.skip || options->rules.edges != usual.rules.edges ||
           options->interval_ns != usual.interval_ns || options->labels.count ||
           options->sampling.hot || options->sampling.threads;
}

static int operands_check(const struct compare_settings *settings, struct error *error)
{
    const string_list *files = &settings->files;
    if (settings->commands.count && files->count)
        return error_set(error, "'%s' stands outside of -c; quote each command: -c 'COMMAND ARG'",
                         files->items[0]);
    if (settings->commands.count + files->count != SIDE_COUNT)
        return error_set(error, "compare takes two files, BASE NEW, or two commands, -c 'BASE' "
                                "-c 'NEW'; see 'perfwrap compare --help'");
    if (files->count && text_equal(files->items[0], "-") && text_equal(files->items[1], "-"))
        return error_set(error, "only one of BASE and NEW can be standard input");
    if (files->count && measurement_is_steered(&settings->measure))
        return error_set(error, "options that steer a measurement, such as --events and --runs, "
                                "need -c; with files, --metrics chooses what gates");
    return 0;
}

static int commands_split(const string_list *lines, struct subject *subjects, struct error *error)
{
    for (size_t side = 0; side < lines->count; side++) {
        if (words_split(lines->items[side], &subjects[side].command, error) < 0)
            return error_prefix(error, "-c '%s': ", lines->items[side]);
        if (!subjects[side].command.count)
            return error_set(error, "-c needs a command, but the %s one is empty",
                             side_names[side]);
    }
    return 0;
}

static void notices_print(const struct comparison *comparison, const struct outputs *outputs)
{
    const string_list *warnings = &comparison->warnings;
    for (size_t i = 0; i < warnings->count && i < WARNINGS_SHOWN_MAX; i++)
        message_warning("%s", warnings->items[i]);
    if (warnings->count > WARNINGS_SHOWN_MAX)
        message_warning("%zu more warnings; --format json has them all",
                        warnings->count - WARNINGS_SHOWN_MAX);
    ARRAY_EACH (error, &comparison->errors)
        message_error("%s", *error);

    /* When everything went into files, a job's log would not tell why it failed. */
    bool filed = outputs->patterns.count && !string_list_has(&outputs->patterns, "-");
    if (filed && comparison_gate(comparison) == GATE_FAILED) {
        char *headline = view_headline(comparison);
        message_error("%s", headline);
        free(headline);
    }
}

/* A problem, unless NULL, leaves the gate undecided, but what was measured is still written. */
static int comparison_publish(const struct compare_settings *settings,
                              const struct compare_input *input, const char *problem)
{
    static const int statuses[] = {
        [GATE_PASSED] = 0, [GATE_FAILED] = EXIT_GATE_FAILED, [GATE_UNDECIDED] = EXIT_ERROR};
    struct comparison comparison;
    compare_results(input, &settings->gate, &comparison);
    if (problem)
        string_list_add(&comparison.errors, problem);
    bool written = outputs_write(&settings->outputs, &comparison) == 0;
    notices_print(&comparison, &settings->outputs);
    int status = written ? statuses[comparison_gate(&comparison)] : EXIT_ERROR;
    comparison_free(&comparison);
    return status;
}

static struct compare_input input_make(const struct subject *subjects, const string_list *names)
{
    return (struct compare_input){
        .sides = {&subjects[SIDE_BASE].result, &subjects[SIDE_NEW].result},
        .names = {names->items[SIDE_BASE], names->items[SIDE_NEW]},
        .live = subjects[SIDE_BASE].command.count,
    };
}

static int files_compare(struct compare_settings *settings, struct subject *subjects)
{
    struct compare_input input = input_make(subjects, &settings->files);
    ARRAY_EACH (name, &settings->live_options)
        message_warning("--%s applies only with -c, and is ignored with files", *name);
    struct error error;
    int status = 0;
    for (int side = 0; side < SIDE_COUNT && status == 0; side++)
        status =
            load_file(input.names[side], &settings->measure.rules, &subjects[side].result, &error);
    if (status < 0 || gate_rules_resolve(&settings->gate, input.sides, &error) < 0)
        return message_fail(EXIT_ERROR, "%s", error.text);
    return comparison_publish(settings, &input, NULL);
}

static int commands_compare(struct compare_settings *settings, struct subject *subjects)
{
    if (!settings->measure.runs)
        settings->measure.runs = DEFAULT_RUNS;
    struct compare_input input = input_make(subjects, &settings->commands);
    bool measured =
        measure_with_progress(&settings->measure, subjects, SIDE_COUNT, settings->quiet) == 0;
    for (int side = 0; side < SIDE_COUNT && measured; side++)
        if (subjects[side].status && !settings->measure.ignore_failure)
            message_error("'%s' ended with status %d%s", input.names[side], subjects[side].status,
                          subjects[side].status < 128 ? "; -i accepts a failing command" : "");
    if (!input.sides[SIDE_BASE]->runs.count || !input.sides[SIDE_NEW]->runs.count) {
        if (measured)
            message_error("nothing to compare: the series ended before both commands had a run");
        return EXIT_ERROR;
    }
    struct error error;
    bool resolved = gate_rules_resolve(&settings->gate, input.sides, &error) == 0;
    return comparison_publish(settings, &input,
                              !measured  ? "the measurement did not succeed"
                              : resolved ? NULL
                                         : error.text);
}

static int compare_perform(void *context, const string_list *files)
{
    struct compare_settings *settings = context;
    struct subject *subjects = settings->subjects;
    struct error error;
    settings->files = *files;
    if (operands_check(settings, &error) < 0 ||
        commands_split(&settings->commands, subjects, &error) < 0)
        return message_fail(EXIT_ERROR, "%s", error.text);
    if (outputs_prepare(&settings->outputs, comparison_formats, OUTPUT_STDOUT) < 0)
        return EXIT_ERROR;
    return settings->commands.count ? commands_compare(settings, subjects)
                                    : files_compare(settings, subjects);
}

static int compare_main(int argc, char **argv)
{
    struct compare_settings settings = {.gate = GATE_RULES_DEFAULT,
                                        .measure = MEASURE_OPTIONS_DEFAULT};
    for (int side = 0; side < SIDE_COUNT; side++)
        result_init(&settings.subjects[side].result);
    int status = command_run(&compare_command, argc, argv, &settings, compare_perform);
    for (int side = 0; side < SIDE_COUNT; side++) {
        string_list_free(&settings.subjects[side].command);
        result_free(&settings.subjects[side].result);
    }
    string_list_free(&settings.commands);
    string_list_free(&settings.live_options);
    gate_rules_free(&settings.gate);
    outputs_free(&settings.outputs);
    measure_options_free(&settings.measure);
    return status;
}

const struct command compare_command = {
    .name = "compare",
    .usage = "{BASE NEW | -c 'COMMAND A' -c 'COMMAND B'} [OPTIONS]",
    .summary = "judge a change, from two files or by running two commands",
    .groups = groups,
    .failure_status = EXIT_ERROR,
    .option_given = option_given,
    .main = compare_main,
};
