/* The limits that the manual states. */
#pragma once

#define NAME_OTHER "[other]" /* stands for all names past a limit */

#include "base/input.h"

enum {
    EVENTS_MAX = 256,
    BENCHMARKS_MAX = 65536,
    NAME_MAX_BYTES = 1024,
    DEPTH_MAX = 64, /* nested windows */
    JSON_MAX_BYTES = INPUT_WHOLE_MAX_BYTES,
    WINDOWS_KEPT_MAX = 256, /* windows kept apart, per benchmark and run */
    TIMELINE_POINTS_MAX = 1024,
};
