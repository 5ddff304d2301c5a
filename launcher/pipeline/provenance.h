/* Records where, when and under which labels a live result was measured. */
#pragma once

#include "model/result.h"

void provenance_record(struct result *result, const string_list *command, const pair_list *labels);
