/* The output of `perfwrap list`. The data is a struct catalog. */
#pragma once

#include "writers/format.h"

extern const struct format event_catalog_formats[];
