/* What `hot` and `threads` read: a result's benchmarks, or another tool's text as one benchmark. */
#pragma once

#include "model/result.h"
#include "readers/perf_script/perf_script.h"

enum profile_kind { PROFILE_SAMPLES, PROFILE_THREAD_STATES };

struct profile_request {
    enum profile_kind kind;
    const char *benchmark; /* a name, with or without parameters; NULL for all */
    struct perf_script_request
        script;                  /* for perf script text; its event also for Callgrind's file */
    int64_t delay_ns, length_ns; /* for a scheduler trace */
};

/* A zeroed one is empty. */
struct profile_file {
    char *name;     /* for messages */
    bool is_result; /* or a Callgrind file, which is read into one */
    struct result result;
    ARRAY(struct benchmark *) benchmarks; /* those that fit the request; at least one */
};

/* Free the file after a failure too. Its result has the warnings either way. */
int profile_file_load(struct profile_file *file, const char *path,
                      const struct profile_request *request, struct error *error);
void profile_file_free(struct profile_file *file);

/* The benchmark's title, or NULL for text. The caller frees it. */
char *profile_file_title(const struct profile_file *file, const struct benchmark *benchmark);

/* The first few titles, for a message. The caller frees them. */
char *profile_file_titles(const struct profile_file *file);
