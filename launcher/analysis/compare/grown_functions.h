/* Where a simulated regression lies, as far as both sides' profiles tell. */
#pragma once

#include "analysis/compare/verdict.h"

/* Adds the functions that grew most to the row's note, or how to get them. */
void grown_functions_note(struct comparison_row *row, const struct evidence *evidence);
