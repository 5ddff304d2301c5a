/* Unique names for exports: other tools would merge two entries of the same name. */
#pragma once

#include "base/intern.h"

/* Frees the name, and returns it as UTF-8 with "#2", "#3"... added if it is in taken already.
 * The result lasts as long as taken. */
const char *export_name_claim(struct intern *taken, char *name);
