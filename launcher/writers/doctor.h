/* The output of `perfwrap doctor`. The data is a struct doctor_report. */
#pragma once

#include "writers/format.h"

extern const struct format doctor_formats[];
