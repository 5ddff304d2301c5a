#include "cli/profile_input.h"

#include "base/text.h"
#include "cli/message.h"

int profile_input_load(struct profile_file *file, const char *path,
                       const struct profile_request *request, struct error *error)
{
    int status = profile_file_load(file, path, request, error);
    ARRAY_EACH (warning, &file->result.warnings) {
        char *start = xasprintf("%s: ", file->name);
        message_warning("%s%s", text_starts_with(*warning, start) ? "" : start, *warning);
        free(start);
    }
    return status;
}

int profile_input_check_outputs(const struct profile_file *file, const struct outputs *outputs,
                                struct error *error)
{
    ARRAY_EACH (output, &outputs->prepared) {
        const char *format = output->format->name;
        if (file->benchmarks.count < 2 || text_equal(format, "table") || text_equal(format, "html"))
            continue;
        char *titles = profile_file_titles(file);
        error_format(error, "the format %s holds one benchmark; choose with --benchmark among %s",
                     format, titles);
        free(titles);
        return -1;
    }
    return 0;
}

int profile_input_check_operands(const struct command *command, const string_list *operands,
                                 struct error *error)
{
    if (operands->count == 1)
        return 0;
    return error_set(error, "%s takes one FILE, or - for standard input, but got %zu; %s",
                     command->name, operands->count,
                     operands->count ? "`perfwrap report` merges results" : "see its --help");
}
