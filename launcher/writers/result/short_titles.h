/* Benchmarks' titles for the rows of one table. Long ones, such as Java's, lose the packages and
 * the parameters that all of them share. */
#pragma once

#include "model/result.h"

struct short_titles {
    string_list texts; /* one for each benchmark */
    size_t width;      /* of the longest */
    char *shared;      /* what was taken away, as "org.example.… {seed=1}"; or NULL */
};

/* The result has at least one benchmark. */
struct short_titles short_titles_make(const struct result *result);
void short_titles_free(struct short_titles *titles);
