#include "cli/benchmark_choice.h"

#include "base/text.h"
#include "cli/message.h"
#include "pipeline/load.h"

enum { TITLES_LISTED = 12 };

static char *titles_list(const struct benchmark_choice *choice)
{
    string_list titles = {0};
    ARRAY_EACH (benchmark, &choice->benchmarks) {
        if (titles.count == TITLES_LISTED) {
            string_list_addf(&titles, "and %zu more", choice->benchmarks.count - TITLES_LISTED);
            break;
        }
        char *title = benchmark_title(*benchmark);
        string_list_addf(&titles, "'%s'", title);
        free(title);
    }
    return string_list_take_joined(&titles, ", ");
}

/* False, with nothing changed, where no benchmark goes by that name. */
static bool selection_narrow(struct benchmark_choice *choice, const char *name, bool with_params)
{
    size_t kept = 0;
    ARRAY_EACH (benchmark, &choice->benchmarks) {
        char *title = benchmark_title(*benchmark);
        if (text_equal(name, with_params ? title : (*benchmark)->name))
            choice->benchmarks.items[kept++] = *benchmark;
        free(title);
    }
    if (kept)
        choice->benchmarks.count = kept;
    return kept;
}

int benchmark_choice_load(struct benchmark_choice *choice, struct input *input,
                          const struct benchmark_contents *kind, const char *name,
                          struct error *error)
{
    const struct window_rules rules = WINDOW_RULES_DEFAULT;
    result_init(&choice->result);
    if (load_input(input, &rules, &choice->result, error) < 0)
        return -1;
    ARRAY_EACH (warning, &choice->result.warnings)
        message_warning("%s: %s", input->name, *warning);
    if (!choice->result.complete)
        message_warning("%s: incomplete: a run failed or was interrupted", input->name);
    ARRAY_EACH (benchmark, &choice->result.benchmarks)
        if (kind->has(*benchmark))
            *array_push(&choice->benchmarks) = *benchmark;
    if (!choice->benchmarks.count)
        return error_set(error, "%s has no %s; record them with `perfwrap run %s`", input->name,
                         kind->contents, kind->flag);
    if (!name || selection_narrow(choice, name, true) || selection_narrow(choice, name, false))
        return 0;
    char *titles = titles_list(choice);
    error_format(error, "--benchmark: %s has no %s of '%s', only of %s", input->name,
                 kind->contents, name, titles);
    free(titles);
    return -1;
}

int benchmark_choice_check_outputs(const struct benchmark_choice *choice,
                                   const struct outputs *outputs, struct error *error)
{
    ARRAY_EACH (output, &outputs->prepared) {
        const char *format = output->format->name;
        if (choice->benchmarks.count < 2 || text_equal(format, "table") ||
            text_equal(format, "html"))
            continue;
        char *titles = titles_list(choice);
        error_format(error, "the format %s holds one benchmark; choose with --benchmark among %s",
                     format, titles);
        free(titles);
        return -1;
    }
    return 0;
}

void benchmark_choice_free(struct benchmark_choice *choice)
{
    result_free(&choice->result);
    array_free(&choice->benchmarks);
}

int benchmark_choice_check_operands(const struct command *command, const string_list *operands,
                                    struct error *error)
{
    if (operands->count == 1)
        return 0;
    return error_set(error, "%s takes one FILE, or - for standard input, but got %zu; %s",
                     command->name, operands->count,
                     operands->count ? "`perfwrap report` merges results" : "see its --help");
}

void benchmark_choice_warn(const struct input *input, string_list *warnings)
{
    ARRAY_EACH (warning, warnings)
        message_warning("%s: %s", input->name, *warning);
    string_list_free(warnings);
}
