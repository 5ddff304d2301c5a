#include "readers/callgrind/dumps.h"

#include "base/id_map.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>

enum { COLUMNS_MAX = 64, POSITIONS_MAX = 3 };

/* Each kind of name is given once with a number, and from then on by that number alone. */
enum name_kind { NAME_OBJECT, NAME_FILE, NAME_FUNCTION, NAME_KINDS };

struct dump_parser {
    struct input *input;
    const struct dump_sink *sink;
    char *creator, *command, *trigger, *caches;
    int pid, part, thread;

    bool in_dump;             /* between its events and its totals */
    int columns[COLUMNS_MAX]; /* the cost kind of each, or -1 */
    size_t column_count, position_count;
    bool has_lines; /* the last position is the source line */
    struct costs sum, file_sum, summary;

    struct id_map numbered[NAME_KINDS];
    struct intern names;
    const char *object, *function_file, *file;
    uint64_t line;
    char *stack_text; /* that the frames' symbols point into */
    ARRAY(struct frame) frames;
    bool after_call; /* or after a jump: the next line belongs to it */
};

static bool number_take(char **text, uint64_t *value)
{
    char *start = *text;
    errno = 0;
    *value = strtoull(start, text, start[0] == '0' && start[1] == 'x' ? 16 : 10);
    return isdigit((unsigned char)*start) && !errno;
}

static char *blanks_skip(char *text)
{
    return text + strspn(text, " \t");
}

/* Columns that are left out at the end are 0. */
static bool costs_take(const struct dump_parser *parser, char *text, struct costs *costs)
{
    *costs = (struct costs){0};
    for (size_t column = 0; *(text = blanks_skip(text)); column++) {
        uint64_t value;
        if (column == parser->column_count || !number_take(&text, &value))
            return false;
        if (parser->columns[column] >= 0)
            costs->of[parser->columns[column]] = value;
    }
    return true;
}

/* A position is a number, or +N, -N or * after the one before. Only the last one is kept. */
static bool positions_take(struct dump_parser *parser, char **text)
{
    for (size_t i = 1; i <= parser->position_count; i++) {
        *text = blanks_skip(*text);
        char sign = **text;
        uint64_t value = 0;
        *text += sign == '+' || sign == '-' || sign == '*';
        if (sign != '*' && !number_take(text, &value))
            return false;
        if (i == parser->position_count)
            parser->line = isdigit((unsigned char)sign) ? value
                           : sign == '-'                ? parser->line - value
                                                        : parser->line + value;
    }
    return true;
}

static const char *known_name(const char *name)
{
    return name && strcmp(name, "???") != 0 ? name : NULL;
}

static int cost_read(struct dump_parser *parser, char *text, struct error *error)
{
    struct costs costs;
    if (!parser->in_dump || !parser->frames.count || !positions_take(parser, &text) ||
        !costs_take(parser, text, &costs))
        return input_error(parser->input, error, "this is not a cost as Callgrind writes it");
    /* The cost of a call is that of the function called, which has lines of its own. */
    bool own = !parser->after_call;
    parser->after_call = false;
    if (!own)
        return 0;
    for (int kind = 0; kind < COST_KINDS; kind++)
        if (costs.of[kind] > INT64_MAX / COST_KINDS - parser->file_sum.of[kind])
            return input_error(parser->input, error, "the costs are too large to be counts");
    costs_add(&parser->sum, &costs);
    costs_add(&parser->file_sum, &costs);
    struct frame *leaf = parser->frames.items;
    leaf->object = known_name(parser->object);
    leaf->file = known_name(parser->file);
    leaf->line = leaf->file && parser->has_lines ? (uint32_t)parser->line : 0;
    parser->sink->cost(parser->sink->context, leaf, parser->frames.count, &costs);
    return 0;
}

/* NULL for a number that no name was given. */
static const char *name_take(struct dump_parser *parser, enum name_kind kind, char *text)
{
    uint64_t number = 0;
    char *rest = text + (*text == '(');
    bool numbered = *text == '(' && number_take(&rest, &number) && *rest == ')';
    if (numbered && !*(text = blanks_skip(rest + 1)))
        return id_map_get(&parser->numbered[kind], (uint32_t)number);
    const char *name = intern_text(&parser->names, intern_add(&parser->names, text, strlen(text)));
    if (numbered)
        id_map_set(&parser->numbered[kind], (uint32_t)number, (void *)name);
    return name;
}

/* As in Rust's <&'a T>, but not after C++'s `value() const &`. */
static bool starts_lifetime(const char *name, const char *apostrophe)
{
    static const char *const qualified[] = {") &", ") &&", ") const &", ") const &&"};
    size_t length = (size_t)(apostrophe - name);
    for (size_t i = 0; i < COUNT_OF(qualified); i++) {
        size_t size = strlen(qualified[i]);
        if (length >= size && memcmp(apostrophe - size, qualified[i], size) == 0)
            return false;
    }
    return !length || strchr("<&( ", apostrophe[-1]);
}

/* A function is followed by its depth of recursion and its callers, each after an apostrophe. A
 * function without a name is its address. */
static void frames_set(struct dump_parser *parser, const char *function)
{
    xreplace(&parser->stack_text, function);
    parser->frames.count = 0;
    for (char *name = parser->stack_text, *end; name; name = end) {
        end = strchr(name, '\'');
        while (end && starts_lifetime(name, end))
            end = strchr(end + 1, '\'');
        if (end)
            *end++ = '\0';
        bool is_depth = parser->frames.count && !name[strspn(name, "0123456789")];
        if (!is_depth && parser->frames.count < PROFILE_DEPTH_MAX)
            *array_push(&parser->frames) =
                (struct frame){.symbol = text_starts_with(name, "0x") ? NULL : known_name(name),
                               .offset = FRAME_NO_OFFSET};
    }
}

static int assignment_read(struct dump_parser *parser, const char *key, char *value,
                           struct error *error)
{
    parser->after_call =
        strcmp(key, "calls") == 0 || strcmp(key, "jump") == 0 || strcmp(key, "jcnd") == 0;
    /* The targets of calls and jumps only matter for the names that they number. */
    const char *stem = key + (*key == 'c' || *key == 'j');
    bool is_function = strcmp(stem, "fn") == 0, is_object = strcmp(stem, "ob") == 0;
    if (!is_object && !(stem[0] == 'f' && strlen(stem) == 2))
        return 0;
    const char *name = name_take(parser,
                                 is_object     ? NAME_OBJECT
                                 : is_function ? NAME_FUNCTION
                                               : NAME_FILE,
                                 value);
    if (!name)
        return input_error(parser->input, error, "%s= uses a number that no earlier line names",
                           key);
    if (stem != key)
        return 0;
    if (is_object) {
        parser->object = name;
    } else if (is_function) {
        frames_set(parser, name);
        parser->file = parser->function_file;
    } else {
        parser->file = name;
        if (strcmp(key, "fl") == 0)
            parser->function_file = name;
    }
    return 0;
}

static int unfinished_error(const struct dump_parser *parser, struct error *error)
{
    return input_error(parser->input, error,
                       "a dump lacks the totals that end it, so it was cut short; check that the "
                       "disk had room, and let Callgrind finish");
}

static int events_read(struct dump_parser *parser, char *text, struct error *error)
{
    if (parser->in_dump)
        return unfinished_error(parser, error);
    struct dump_head head = {.creator = parser->creator ? parser->creator : "",
                             .command = parser->command ? parser->command : "",
                             .trigger = parser->trigger ? parser->trigger : "",
                             .caches = parser->caches ? parser->caches : "",
                             .pid = parser->pid,
                             .part = parser->part,
                             .thread = parser->thread};
    parser->column_count = 0;
    for (char *name; (name = strtok_r(NULL, " \t", &text));) {
        if (parser->column_count == COLUMNS_MAX)
            return input_error(parser->input, error, "there are more than the limit of %d events",
                               COLUMNS_MAX);
        int kind = COST_KINDS - 1;
        while (kind >= 0 && strcmp(name, cost_kind_names[kind]) != 0)
            kind--;
        parser->columns[parser->column_count++] = kind;
        head.kinds |= kind >= 0 ? 1U << kind : 0;
    }
    if (!(head.kinds & 1U << COST_INSTRUCTIONS))
        return input_error(parser->input, error,
                           "the events do not include Ir, the instructions; only files that "
                           "Callgrind wrote can be read");
    parser->in_dump = true;
    parser->after_call = false;
    parser->sum = (struct costs){0};
    parser->sink->head(parser->sink->context, &head);
    return 0;
}

static int totals_read(struct dump_parser *parser, char *text, struct error *error)
{
    struct costs totals;
    if (!parser->in_dump || !costs_take(parser, text, &totals) ||
        memcmp(&totals, &parser->sum, sizeof totals) != 0)
        return input_error(parser->input, error,
                           "the totals are not the sum of the lines before them; use the file as "
                           "Callgrind wrote it");
    parser->in_dump = false;
    uint64_t all = totals.of[COST_INSTRUCTIONS], summary = parser->summary.of[COST_INSTRUCTIONS];
    if (parser->sink->end)
        parser->sink->end(parser->sink->context, all > summary ? all - summary : 0);
    return 0;
}

static int id_parse(char *text)
{
    uint64_t value;
    return number_take(&text, &value) && value <= INT_MAX ? (int)value : 0;
}

static void description_read(struct dump_parser *parser, char *text)
{
    if (text_starts_with(text, "Trigger:")) {
        xreplace(&parser->trigger, blanks_skip(text + strlen("Trigger:")));
    } else if (text_starts_with(text, "I1 cache:")) {
        xreplace(&parser->caches, text);
    } else if (parser->caches &&
               (text_starts_with(text, "D1 cache:") || text_starts_with(text, "LL cache:"))) {
        char *caches = xasprintf("%s; %s", parser->caches, text);
        text_cut(caches, NAME_MAX_BYTES);
        free(parser->caches);
        parser->caches = caches;
    }
}

static int field_read(struct dump_parser *parser, const char *key, char *value, struct error *error)
{
    if (strcmp(key, "events") == 0)
        return events_read(parser, value, error);
    if (strcmp(key, "totals") == 0)
        return totals_read(parser, value, error);
    if (strcmp(key, "creator") == 0) {
        xreplace(&parser->creator, value);
    } else if (strcmp(key, "cmd") == 0) {
        xreplace(&parser->command, value);
    } else if (strcmp(key, "desc") == 0) {
        description_read(parser, value);
    } else if (strcmp(key, "summary") == 0) {
        costs_take(parser, value, &parser->summary);
    } else if (strcmp(key, "part") == 0) {
        parser->part = id_parse(value);
    } else if (strcmp(key, "pid") == 0) {
        parser->pid = id_parse(value);
    } else if (strcmp(key, "thread") == 0) {
        parser->thread = id_parse(value);
    } else if (strcmp(key, "positions") == 0) {
        parser->has_lines = text_ends_with(value, "line");
        parser->position_count = 0;
        while (parser->position_count < POSITIONS_MAX && strtok_r(NULL, " \t", &value))
            parser->position_count++;
    }
    return 0;
}

static int line_read(void *context, char *line, struct error *error)
{
    struct dump_parser *parser = context;
    line = text_trim(line);
    if (!*line || *line == '#')
        return 0;
    if (parser->input->unterminated && !text_starts_with(line, "totals:"))
        return unfinished_error(parser, error);
    if (!isalpha((unsigned char)*line))
        return cost_read(parser, line, error);
    char *end = line + strcspn(line, "=:"), separator = *end;
    if (!separator)
        return input_error(parser->input, error, "this is not a line as Callgrind writes it");
    *end = '\0';
    return (separator == '=' ? assignment_read : field_read)(parser, line, blanks_skip(end + 1),
                                                             error);
}

int callgrind_dumps_read(struct input *input, const struct dump_sink *sink, struct error *error)
{
    struct dump_parser parser = {
        .input = input, .sink = sink, .position_count = 1, .has_lines = true};
    int status = input_read_lines(input, line_read, &parser, error);
    if (status == 0 && (parser.in_dump || !parser.column_count))
        status = unfinished_error(&parser, error);
    for (int kind = 0; kind < NAME_KINDS; kind++)
        id_map_free(&parser.numbered[kind], NULL);
    intern_free(&parser.names);
    array_free(&parser.frames);
    free(parser.stack_text);
    free(parser.creator);
    free(parser.command);
    free(parser.trigger);
    free(parser.caches);
    return status;
}
