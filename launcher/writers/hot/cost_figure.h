/* A cost in a profile, with as many digits as its source deserves. */
#pragma once

#include "model/sampling/hot_table.h"
#include "writers/text/number_format.h"

static inline struct figure hot_cost_figure(const struct hot_side *side, double cost)
{
    if (!side->profile->simulated)
        return figure_scaled(cost, hot_side_unit(side));
    bool whole = (isnan(side->ops) || side->ops == 1) && cost == floor(cost);
    return whole ? figure_exact(cost) : figure_fine(cost);
}
