#include "writers/result/profile_section.h"

#include "writers/hot/text.h"
#include "writers/text/html_page.h"
#include "writers/threads.h"

enum { TEXT_ROWS = 10, HTML_ROWS = 20 };

static void heading_print(FILE *stream, enum grid_style style, const char *title)
{
    if (style == GRID_HTML)
        html_element(stream, "h3", NULL, title);
    else if (style == GRID_TERMINAL)
        putc('\n', stream);
}

void profile_section_print(FILE *stream, enum grid_style style, const struct benchmark *benchmark)
{
    size_t top = style == GRID_HTML ? HTML_ROWS : TEXT_ROWS;
    if (benchmark->hot) {
        struct hot_table table = {
            .grouping = {{HOT_SYM}, 1}, .now = hot_side_of(benchmark), .top = top};
        hot_table_build(&table);
        heading_print(stream, style, "Hot spots");
        hot_text_print(stream, style, &table);
        hot_table_free(&table);
    }
    if (benchmark->threads) {
        heading_print(stream, style, "Threads");
        thread_summary_print(stream, style, benchmark->threads, top);
    }
}
