/* The profiles of one file, as `hot` reads them: a result's, Callgrind's or perf script's. */
#pragma once

#include "analysis/sampling/hot_filter.h"
#include "cli/profile_input.h"

struct hot_request {
    struct hot_grouping grouping;
    struct hot_filter filter;
    const char *event, *benchmark; /* each may be NULL */
};

struct hot_entry {
    char *title; /* of the benchmark; NULL for text */
    struct hot_side side;
    bool ops_are_runs; /* each run counts as one operation, as a whole text does */
};

/* A zeroed one is empty. */
struct hot_source {
    struct profile_file file;
    ARRAY(struct hot_entry) entries; /* one for each of the file's benchmarks */
};

int hot_source_load(struct hot_source *source, const char *path, const struct hot_request *request,
                    struct error *error);

/* The base's entry of the same title, or its only one if the source has one too; else NULL. */
const struct hot_entry *hot_source_counterpart(const struct hot_source *base,
                                               const struct hot_source *source,
                                               const struct hot_entry *entry);

/* Whether the two measure the same thing, so that they can be subtracted. */
int hot_entry_check_base(const struct hot_entry *entry, const struct hot_entry *base,
                         struct error *error);

/* Gives each profile that is an entry's counterpart the paths and lines of that entry. */
void hot_source_align(struct hot_source *base, const struct hot_source *source);

/* Comes last, so that both sides are filtered by the same paths and lines. */
void hot_source_filter(struct hot_source *source, const struct hot_filter *filter);

void hot_source_free(struct hot_source *source);
