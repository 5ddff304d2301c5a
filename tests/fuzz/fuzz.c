#include "fuzz.h"

#include "base/text.h"
#include "pipeline/load.h"
#include "writers/hot/formats.h"
#include "writers/result/formats.h"
#include "writers/threads.h"

#include <jansson.h>

/* jansson would draw a new seed in every process, and a run could not be repeated. */
__attribute__((constructor)) static void json_seed_fix(void)
{
    json_object_seed(1);
}

void fuzz_fail(const char *what)
{
    fprintf(stderr, "does not hold: %s\n", what);
    abort();
}

static char *text_of(void (*write)(FILE *, const void *), const void *data)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    FUZZ_CHECK(stream);
    write(stream, data);
    fclose(stream);
    FUZZ_CHECK(strlen(text) == size);
    return text;
}

static bool format_is_json(const char *name)
{
    return text_equal(name, "json") || text_equal(name, "jmh") || text_equal(name, "bencher") ||
           text_equal(name, "github-action");
}

void fuzz_write_all(const struct format *formats, const void *data)
{
    for (; formats->name; formats++) {
        char *text = text_of(formats->write, data), *clean = text_to_utf8(text);
        json_t *document = format_is_json(formats->name) ? json_loads(text, 0, NULL) : json_null();
        bool steers_terminal = text_equal(formats->name, "table") && strchr(text, '\033');
        if (!document || steers_terminal || !text_equal(text, clean)) {
            fprintf(stderr, "%s\n--format %s ", text, formats->name);
            fuzz_fail("the output is well formed");
        }
        json_decref(document);
        free(clean);
        free(text);
    }
}

static struct error refusal;

bool fuzz_load(const uint8_t *data, size_t size, const struct window_rules *rules,
               struct result *result)
{
    refusal.text[0] = '\0';
    bool loaded = load_file(memory_file(data, size), rules, result, &refusal) == 0;
    FUZZ_CHECK(loaded || refusal.text[0]);
    return loaded;
}

static void result_read_back(const struct result *result)
{
    char *text = text_of(result_json_write, result);
    struct window_rules rules = WINDOW_RULES_DEFAULT;
    struct result again;
    result_init(&again);
    if (!fuzz_load((const uint8_t *)text, strlen(text), &rules, &again)) {
        fprintf(stderr, "%s\n%s\n", text, refusal.text);
        fuzz_fail("a result can be read back");
    }
    FUZZ_CHECK(again.benchmarks.count == result->benchmarks.count);
    result_free(&again);
    free(text);
}

void fuzz_result_use(const struct result *result)
{
    fuzz_write_all(result_formats, result);
    result_read_back(result);
    ARRAY_EACH (benchmark, &result->benchmarks) {
        if ((*benchmark)->hot)
            fuzz_profile_use((*benchmark)->hot, hot_side_of(*benchmark).ops);
        if ((*benchmark)->threads)
            fuzz_states_use((*benchmark)->threads);
    }
}

void fuzz_profile_use(const struct profile *profile, double ops)
{
    struct hot_table table = {.now = {profile, profile->total, ops}};
    for (int attribute = 0; attribute < HOT_ATTRIBUTE_COUNT; attribute++)
        hot_grouping_add(&table.grouping, (enum hot_attribute)attribute);
    hot_table_build(&table);
    fuzz_write_all(hot_formats, &(hot_table_list){&table, 1});
    hot_table_free(&table);
}

void fuzz_states_use(const struct thread_states *states)
{
    fuzz_write_all(thread_formats, &(thread_view_list){&(struct thread_view){NULL, states}, 1});
}
