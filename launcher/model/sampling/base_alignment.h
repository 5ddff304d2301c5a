/* Gives a base's profile the paths and line numbers of the new side, so that their rows pair though
 * the builds lie in different directories and lines have moved. Each function keeps its cost. */
#pragma once

#include "model/sampling/hot_table.h"

/* A copy of the base's profile, which the caller frees. Neither side may be filtered yet. */
struct profile *base_align(const struct hot_side *base, const struct hot_side *now);
