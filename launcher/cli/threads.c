/* perfwrap threads: running, queued and sleeping time per thread. */
#include "writers/threads.h"
#include "cli/benchmark_choice.h"
#include "cli/commands.h"
#include "cli/message.h"
#include "pipeline/load.h"
#include "readers/sched_trace.h"

struct threads_settings {
    int64_t delay_ns, length_ns;
    bool runqueue_only;
    const char *benchmark;
    struct outputs outputs;
};

static const struct option_spec thread_options[] = {
    {"delay", 0, "T", "start the window at T on a trace's own clock", OPTION_DURATION,
     offsetof(struct threads_settings, delay_ns)},
    {"length", 0, "T", "end it after T", OPTION_DURATION,
     offsetof(struct threads_settings, length_ns), .positive = true},
    {"runqueue-only", 0, NULL, "leave out the threads that only slept", OPTION_FLAG,
     offsetof(struct threads_settings, runqueue_only)},
    {"benchmark", 0, "NAME", "show this benchmark of a result", OPTION_TEXT,
     offsetof(struct threads_settings, benchmark)},
    {0},
};

static const struct option_spec output_options[] =
    OUTPUT_OPTIONS("table, json or csv", ENDINGS(".csv"));

static const struct option_group groups[] = {
    {"What to show", thread_options, 0},
    {"Output", output_options, offsetof(struct threads_settings, outputs)},
    {0},
};

/* Either a result or a trace. */
struct source {
    struct benchmark_choice choice;
    struct thread_states *trace;
    thread_view_list views;
};

static bool benchmark_has_states(const struct benchmark *benchmark)
{
    return benchmark->threads;
}

static int result_load(struct source *source, struct input *input,
                       const struct threads_settings *settings, struct error *error)
{
    static const struct benchmark_contents kind = {"thread states", "--threads",
                                                   benchmark_has_states};
    if (settings->delay_ns || settings->length_ns)
        return error_set(error,
                         "--delay and --length clip a trace, but %s is a result, whose windows "
                         "are fixed; give them to `perfwrap run --threads`",
                         input->name);
    if (benchmark_choice_load(&source->choice, input, &kind, settings->benchmark, error) < 0)
        return -1;
    ARRAY_EACH (benchmark, &source->choice.benchmarks)
        *array_push(&source->views) = (struct thread_view){
            benchmark_title(*benchmark), (*benchmark)->threads, settings->runqueue_only};
    return benchmark_choice_check_outputs(&source->choice, &settings->outputs, error);
}

static int trace_load(struct source *source, struct input *input,
                      const struct threads_settings *settings, struct error *error)
{
    if (settings->benchmark)
        return error_set(error, "--benchmark: %s is not a result, so it has no benchmarks",
                         input->name);
    string_list warnings = {0};
    source->trace = sched_trace_read(
        input, time_range_from(settings->delay_ns, settings->length_ns), &warnings, error);
    benchmark_choice_warn(input, &warnings);
    *array_push(&source->views) =
        (struct thread_view){NULL, source->trace, settings->runqueue_only};
    return source->trace ? 0 : -1;
}

static int source_load(struct source *source, const char *path,
                       const struct threads_settings *settings, struct error *error)
{
    struct input input;
    int status = input_open(&input, path, error);
    if (status == 0)
        status = (load_is_json(&input) ? result_load : trace_load)(source, &input, settings, error);
    input_close(&input);
    return status;
}

static int threads_show(const string_list *operands, struct threads_settings *settings)
{
    if (outputs_prepare(&settings->outputs, thread_formats, OUTPUT_STDOUT) < 0)
        return EXIT_ERROR;
    struct source source = {0};
    struct error error;
    int status = benchmark_choice_check_operands(&threads_command, operands, &error);
    if (status < 0 || (status = source_load(&source, operands->items[0], settings, &error)) < 0)
        message_error("%s", error.text);
    else
        status = outputs_write(&settings->outputs, &source.views);
    ARRAY_EACH (view, &source.views)
        free(view->title);
    array_free(&source.views);
    thread_states_free(source.trace);
    benchmark_choice_free(&source.choice);
    return status < 0 ? EXIT_ERROR : 0;
}

static int threads_main(int argc, char **argv)
{
    struct threads_settings settings = {0};
    string_list operands = {0};
    int status = options_parse(&threads_command, argc, argv, &settings, &operands);
    if (status == OPTIONS_PARSED)
        status = threads_show(&operands, &settings);
    outputs_free(&settings.outputs);
    string_list_free(&operands);
    return status;
}

const struct command threads_command = {
    .name = "threads",
    .usage = "FILE [OPTIONS]",
    .summary = "show running, queued and sleeping time per thread",
    .groups = groups,
    .failure_status = EXIT_ERROR,
    .main = threads_main,
};
