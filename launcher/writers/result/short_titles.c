#include "writers/result/short_titles.h"

#include "base/text.h"

#include <string.h>
#include <sys/param.h>

enum { SHORT_ENOUGH_COLUMNS = 32 };

static size_t shared_prefix_bytes(const struct result *result)
{
    const char *first = result->benchmarks.items[0]->name;
    size_t bytes = strlen(first);
    ARRAY_EACH (each, &result->benchmarks)
        while (bytes && (strncmp(first, (*each)->name, bytes) != 0 || !(*each)->name[bytes]))
            bytes--;
    while (bytes && !strchr("./:", first[bytes - 1]))
        bytes--;
    return bytes;
}

static pair_list shared_params(const struct result *result)
{
    pair_list shared = {0};
    ARRAY_EACH (param, &result->benchmarks.items[0]->params) {
        bool everywhere = true;
        ARRAY_EACH (each, &result->benchmarks)
            everywhere &= text_equal(pair_list_get(&(*each)->params, param->key), param->value);
        if (everywhere)
            pair_list_set(&shared, param->key, param->value);
    }
    return shared;
}

static struct short_titles titles_without(const struct result *result, size_t prefix_bytes,
                                          const pair_list *params)
{
    struct short_titles titles = {0};
    ARRAY_EACH (each, &result->benchmarks) {
        struct benchmark rest = {.name = (*each)->name + prefix_bytes};
        ARRAY_EACH (param, &(*each)->params)
            if (!pair_list_get(params, param->key))
                pair_list_set(&rest.params, param->key, param->value);
        char *title = benchmark_title(&rest);
        size_t width = text_width(title);
        *array_push(&titles.texts) = title;
        titles.width = MAX(titles.width, width);
        pair_list_free(&rest.params);
    }
    return titles;
}

struct short_titles short_titles_make(const struct result *result)
{
    struct short_titles titles = titles_without(result, 0, &(pair_list){0});
    if (titles.width <= SHORT_ENOUGH_COLUMNS)
        return titles;
    short_titles_free(&titles);
    size_t bytes = shared_prefix_bytes(result);
    struct benchmark shared = {xasprintf("%.*s…", (int)bytes, result->benchmarks.items[0]->name),
                               shared_params(result)};
    titles = titles_without(result, bytes, &shared.params);
    if (bytes || shared.params.count)
        titles.shared = benchmark_title(&shared);
    free(shared.name);
    pair_list_free(&shared.params);
    return titles;
}

void short_titles_free(struct short_titles *titles)
{
    string_list_free(&titles->texts);
    xreplace(&titles->shared, NULL);
}
