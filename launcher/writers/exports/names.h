/* Names for other tools, which would pool two series that end up with the same one. */
#pragma once

#include "base/intern.h"

/* Takes over the name, and gives it as UTF-8 with "#2", "#3"... added if it is in taken already.
 * The result lasts as long as taken. */
const char *export_name_claim(struct intern *taken, char *name);
