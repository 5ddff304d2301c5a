/* What the fuzz targets share. */
#pragma once

#include "../unit/memory_file.h"
#include "analysis/run_analysis.h"
#include "model/sampling/profile.h"
#include "model/sampling/thread_states.h"
#include "writers/format.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FUZZ_CHECK(condition) ((condition) ? (void)0 : fuzz_fail(#condition))
_Noreturn void fuzz_fail(const char *what);

/* As `perfwrap report` would load a file. Gives false where it is refused. */
bool fuzz_load(const uint8_t *data, size_t size, const struct window_rules *rules,
               struct result *result);

/* Writes the data in every format. Each must be UTF-8, and what claims to be JSON must parse. */
void fuzz_write_all(const struct format *formats, const void *data);

/* Puts a summarised result through every writer, and reads its JSON back. */
void fuzz_result_use(const struct result *result);

/* Both go through the formats of their command. */
void fuzz_profile_use(const struct profile *profile, double ops);
void fuzz_states_use(const struct thread_states *states);
