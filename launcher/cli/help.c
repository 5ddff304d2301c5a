#include "cli/help.h"

#include "base/text.h"
#include "cli/message.h"
#include "writers/text/terminal.h"

#include <string.h>

enum { HELP_COLUMN = 26 };

static void entry_print(const char *term, const char *text, int indent)
{
    int column = printf("  %s", term);
    if (column > indent - 2) {
        putchar('\n');
        column = 0;
    }
    printf("%*s", indent - column, "");
    terminal_wrap(stdout, TONE_PLAIN, text, indent, indent);
}

char *help_option_synopsis(const struct option_spec *option)
{
    const char letter[] = {'-', option->letter, ',', ' ', 0};
    const char *before = !option->argument ? "" : option->optional ? "[=" : " ";
    return xasprintf("%s--%s%s%s%s", option->letter ? letter : "    ", option->name, before,
                     option->argument ? option->argument : "", option->optional ? "]" : "");
}

void help_print_command(const struct command *command)
{
    printf("Usage: perfwrap %s %s\n\n%s\n", command->name, command->usage, command->summary);
    for (const struct option_group *group = command->groups; group->options; group++) {
        if (group->title)
            printf("\n%s:\n", group->title);
        for (const struct option_spec *option = group->options; option->name; option++) {
            char *synopsis = help_option_synopsis(option);
            entry_print(synopsis, option->help, HELP_COLUMN);
            free(synopsis);
        }
    }
}

void help_print_overview(const struct command *const *commands)
{
    puts("Usage: perfwrap [run] [OPTIONS] -- COMMAND...\n"
         "       perfwrap SUBCOMMAND [OPTIONS] [ARGUMENTS]\n\n"
         "Tell what one operation of a benchmark costs.\n\nSubcommands:");
    for (; *commands; commands++)
        entry_print((*commands)->name, (*commands)->summary, 12);
    puts("\n'perfwrap SUBCOMMAND --help' lists its options; 'perfwrap --version' the version.");
}

void help_suggest_subcommand(const struct command *const *commands, const char *word)
{
    struct suggestion suggestion = {.word = word};
    for (; *commands; commands++)
        suggestion_offer(&suggestion, (*commands)->name);
    if (suggestion.best[0] && !strchr(word, '/'))
        message_error("did you mean 'perfwrap %s'?", suggestion.best);
}
