/* Sentences on how numbers were obtained: what is estimated, user-only, from another source or not
 * counted. One that holds for every benchmark is said once. */
#pragma once

#include "model/result.h"

struct note_use {
    size_t count;
    const struct benchmark *first;
};

struct footnotes {
    const struct result *result;
    bool brief; /* without the details of estimates, and with the edges */
    struct intern texts;
    ARRAY(struct note_use) uses; /* of each text */
};

struct footnotes footnotes_collect(const struct result *result, bool brief);

/* Those of a benchmark that not all the others share. */
string_list footnotes_own(const struct footnotes *notes, const struct benchmark *benchmark);

/* Those that hold for all. Brief notes give the others too, each with where it holds. */
string_list footnotes_shared(const struct footnotes *notes);

void footnotes_free(struct footnotes *notes);
