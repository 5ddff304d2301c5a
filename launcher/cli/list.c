#include "cli/commands.h"
#include "cli/message.h"
#include "cli/output.h"
#include "events/event_catalog.h"
#include "writers/event_catalog.h"

static const struct option_spec output_options[] =
    OUTPUT_OPTIONS("table, json, or names: one name a line, with no event tried", "");

static const struct option_group groups[] = {{"Output", output_options, 0}, {0}};

static int list_perform(void *outputs, const string_list *patterns)
{
    if (patterns->count > 1) {
        message_error("list takes one pattern, not %zu; put one with * in quotes", patterns->count);
        return EXIT_ERROR;
    }
    if (outputs_prepare(outputs, event_catalog_formats, OUTPUT_STDOUT) < 0)
        return EXIT_ERROR;
    struct machine machine = MACHINE_REAL;
    struct catalog catalog = {0};
    catalog_add_names(&catalog, &machine, patterns->count ? patterns->items[0] : NULL);
    if (outputs_have_format(outputs, "table") || outputs_have_format(outputs, "json"))
        catalog_try_events(&catalog, &machine);
    int status = outputs_write(outputs, &catalog) < 0 ? EXIT_ERROR : 0;
    catalog_free(&catalog);
    machine_free(&machine);
    return status;
}

static int list_main(int argc, char **argv)
{
    struct outputs outputs = {0};
    int status = command_run(&list_command, argc, argv, &outputs, list_perform);
    outputs_free(&outputs);
    return status;
}

const struct command list_command = {
    .name = "list",
    .usage = "[PATTERN] [OPTIONS]",
    .summary = "list events, and whether each can be counted here",
    .groups = groups,
    .failure_status = EXIT_ERROR,
    .main = list_main,
};
