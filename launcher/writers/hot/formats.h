/* The formats of `perfwrap hot`. */
#pragma once

#include "model/sampling/hot_table.h"
#include "writers/format.h"

/* The formats' data. The table and HTML show each of them, the others only the first. */
typedef ARRAY(struct hot_table) hot_table_list;

extern const struct format hot_formats[];
