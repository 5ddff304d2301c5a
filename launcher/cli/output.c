#include "cli/output.h"

#include "base/output_file.h"
#include "base/rank.h"
#include "base/text.h"
#include "cli/message.h"

#include <string.h>
#include <strings.h>
#include <sys/utsname.h>
#include <unistd.h>

static const struct format *format_find(const struct format *formats, const char *name,
                                        struct error *error)
{
    for (const struct format *format = formats; format->name; format++)
        if (strcmp(format->name, name) == 0)
            return format;
    string_list names = {0};
    for (const struct format *format = formats; format->name; format++)
        string_list_add(&names, format->name);
    char *known = string_list_take_joined(&names, ", ");
    error_format(error, "'%s' is not one of this command's formats: %s", name, known);
    free(known);
    return NULL;
}

static const char *extension_format(const char *path)
{
    static const char *const extensions[][2] = {
        {".csv", "csv"}, {".md", "markdown"}, {".html", "html"}, {".xml", "junit"}};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(extensions); i++)
        if (strcasecmp(dot, extensions[i][0]) == 0)
            return extensions[i][1];
    return NULL;
}

static char *placeholder_expand(char letter)
{
    struct utsname host;
    long rank;
    switch (letter) {
    case '%':
        return xstrdup("%");
    case 'p':
        return xasprintf("%d", getpid());
    case 'h':
        return xstrdup(uname(&host) == 0 ? host.nodename : "localhost");
    case 'r':
        rank = rank_from_environment();
        if (rank < 0)
            message_warning("no MPI or Slurm rank is set, so %%r is 0");
        return xasprintf("%ld", rank < 0 ? 0 : rank);
    default:
        return NULL;
    }
}

static char *pattern_expand(const char *pattern, struct error *error)
{
    string_list pieces = {0};
    bool known = true;
    for (const char *at = pattern; known && *at;) {
        size_t length = strcspn(at, "%");
        char *piece = length ? xstrndup(at, length) : placeholder_expand(at[1]);
        *array_push(&pieces) = piece;
        known = piece;
        at += length || !known ? length : 2;
    }
    char *path = known ? string_list_join(&pieces, "") : NULL;
    if (!known)
        error_format(error, "-o %s: only %%p, %%h and %%r are known; write %%%% for a percent sign",
                     pattern);
    string_list_free(&pieces);
    return path;
}

static int file_prepare(struct output *output, const char *pattern, const struct format *formats,
                        const struct format *chosen, struct error *error)
{
    output->fd = STDOUT_FILENO;
    output->format = chosen ? chosen : format_find(formats, "json", error);
    if (strcmp(pattern, "-") == 0)
        return 0;
    const char *implied = extension_format(pattern);
    const struct format *format = implied ? format_find(formats, implied, error) : NULL;
    if (format)
        output->format = format;
    else if (implied && !chosen)
        return error_prefix(error, "-o %s: ", pattern);
    output->path = pattern_expand(pattern, error);
    return output->path ? output_file_check(output->path, error) : -1;
}

static int outputs_plan(struct outputs *outputs, const struct format *formats,
                        enum output_default by_default, struct error *error)
{
    const struct format *table = format_find(formats, "table", error), *chosen = NULL;
    if (outputs->format && !(chosen = format_find(formats, outputs->format, error)))
        return error_prefix(error, "--format: ");
    if (!outputs->patterns.count) {
        int fd = by_default == OUTPUT_STDOUT ? STDOUT_FILENO : STDERR_FILENO;
        *array_push(&outputs->prepared) = (struct output){NULL, fd, chosen ? chosen : table};
        return 0;
    }
    ARRAY_EACH (pattern, &outputs->patterns)
        if (file_prepare(array_push(&outputs->prepared), *pattern, formats, chosen, error) < 0)
            return -1;
    if (by_default == OUTPUT_STDERR)
        *array_push(&outputs->prepared) = (struct output){NULL, STDERR_FILENO, table};
    if (by_default == OUTPUT_STDERR_QUIET)
        outputs->fallback = table;
    return 0;
}

int outputs_prepare(struct outputs *outputs, const struct format *formats,
                    enum output_default by_default)
{
    struct error error;
    int status = outputs_plan(outputs, formats, by_default, &error);
    if (status < 0)
        message_error("%s", error.text);
    return status;
}

bool outputs_have_format(const struct outputs *outputs, const char *name)
{
    ARRAY_EACH (output, &outputs->prepared)
        if (text_equal(output->format->name, name))
            return true;
    return false;
}

static int output_write(const struct output *output, const void *data, struct error *error)
{
    if (output->path)
        return output_file_write(output->path, output->format->write, data, error);
    int failure = output_fd_write(output->fd, output->format->write, data);
    if (failure)
        return error_set(error, "cannot write to standard %s: %s",
                         output->fd == STDOUT_FILENO ? "output" : "error", strerror(-failure));
    return 0;
}

int outputs_write(const struct outputs *outputs, const void *data)
{
    int status = 0;
    fflush(stdout);
    ARRAY_EACH (output, &outputs->prepared) {
        struct error error;
        if (output_write(output, data, &error) < 0) {
            message_error("%s", error.text);
            status = -1;
        }
    }
    if (status < 0 && outputs->fallback)
        output_fd_write(STDERR_FILENO, outputs->fallback->write, data);
    return status;
}

void outputs_free(struct outputs *outputs)
{
    string_list_free(&outputs->patterns);
    ARRAY_EACH (output, &outputs->prepared)
        free(output->path);
    array_free(&outputs->prepared);
}
