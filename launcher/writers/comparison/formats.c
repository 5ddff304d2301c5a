#include "writers/comparison/formats.h"

const struct format comparison_formats[] = {
    {"table", comparison_write_table},       {"json", comparison_write_json},
    {"markdown", comparison_write_markdown}, {"html", comparison_write_html},
    {"junit", comparison_write_junit},       {0},
};
