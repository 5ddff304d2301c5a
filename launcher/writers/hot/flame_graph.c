#include "writers/hot/flame_graph.h"

#include "model/sampling/call_paths.h"
#include "writers/hot/cost_figure.h"
#include "writers/text/escape.h"
#include "writers/text/number_format.h"
#include "writers/text/paragraph.h"

/* Browsers flatten elements that are nested more than 512 deep. */
enum { LEVELS_MAX = 400, COLOURS = 6 };

/* Frames with a smaller share of the total are left out, which bounds the page's size. */
static const double SHARE_MIN = 0.001;

/* A frame is <div>callees<b>name</b></div>, so callees are drawn above it. The focused one and
 * its callers take the whole width. */
const char flame_graph_style[] =
    ".flame{--l:74%;--s:85%;margin:10px 0;font-size:12px;line-height:19px}\n"
    "@media(prefers-color-scheme:dark){.flame{--l:31%;--s:55%}}\n"
    ".flame div{display:inline-block;vertical-align:bottom;white-space:nowrap}\n"
    ".flame b{display:block;overflow:hidden;text-overflow:ellipsis;text-indent:4px;"
    "font-weight:400;cursor:pointer;border-radius:3px;outline:0;"
    "box-shadow:inset -1px -1px var(--card);background:hsl(var(--h) var(--s) var(--l))}\n"
    ".flame b:hover,.flame b:focus{background:var(--accent);color:var(--card)}\n"
    ".flame div:focus-within{width:100%!important}\n"
    ".flame div:has(>div:focus-within)>div:not(:focus-within){display:none}\n";

struct graph {
    FILE *stream;
    const struct hot_side *side;
    struct call_paths paths;
    bool cut;
};

/* A node of the call tree: paths [first, end), which agree in their first `level` labels. */
struct branch {
    size_t first, end, level;
    struct sample_sum sum;
};

/* A name keeps its colour from one report to the next. */
static unsigned label_hue(const char *label)
{
    unsigned hash = 0;
    for (const char *at = label; *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    return 6 + 8 * (hash % COLOURS);
}

static void label_print(const struct graph *graph, const char *label, struct sample_sum sum)
{
    const struct hot_side *side = graph->side;
    fprintf(graph->stream, "<b tabindex=\"-1\" style=\"--h:%u\" title=\"", label_hue(label));
    escape_html(graph->stream, label);
    fprintf(graph->stream, "&#10;%s, %s%s\">", figure_percent(hot_side_share(side, sum)).text,
            hot_cost_figure(side, hot_side_cost(side, sum)).text,
            isnan(side->ops) ? "" : " per op");
    escape_html(graph->stream, label);
    fputs("</b\n>", graph->stream);
}

/* The callee that starts at that path. */
static struct branch callee_find(const struct graph *graph, struct branch caller, size_t first)
{
    const struct call_path *paths = graph->paths.paths.items;
    struct branch callee = {first, first, caller.level + 1};
    while (callee.end < caller.end &&
           paths[callee.end].labels[caller.level] == paths[first].labels[caller.level])
        sample_sum_add(&callee.sum, paths[callee.end++].sampled);
    return callee;
}

static void branch_print(struct graph *graph, struct branch branch, const char *label, double width)
{
    const struct call_path *paths = graph->paths.paths.items;
    /* Rounded down, so that callees together are never wider than their caller. */
    fprintf(graph->stream, "<div style=\"width:%.5g%%\">", floor(width * 1e5) / 1e3);
    size_t next = branch.first + (paths[branch.first].length == branch.level);
    graph->cut |= branch.level == LEVELS_MAX && next < branch.end;
    while (next < branch.end && branch.level < LEVELS_MAX) {
        struct branch callee = callee_find(graph, branch, next);
        if (hot_side_share(graph->side, callee.sum) >= SHARE_MIN)
            branch_print(graph, callee, graph->paths.labels.items[paths[next].labels[branch.level]],
                         (double)callee.sum.weight / (double)branch.sum.weight);
        next = callee.end;
    }
    label_print(graph, label, branch.sum);
    fputs("</div>", graph->stream);
}

void flame_graph_print(FILE *stream, const struct hot_side *side)
{
    if (!side->profile->total.weight)
        return;
    struct graph graph = {stream, side, call_paths_build(side->profile)};
    fputs("<div class=\"flame\" role=\"group\" aria-label=\"Flame graph\">", stream);
    branch_print(&graph, (struct branch){0, graph.paths.paths.count, 0, side->profile->total},
                 "all", 1);
    fputs("</div>\n", stream);
    paragraph_print(stream, GRID_HTML, TONE_MUTED,
                    "Flame graph: callees stand on their callers, as wide as their share. Click a "
                    "frame to zoom in. Frames under %g%% are not drawn.",
                    SHARE_MIN * 100);
    if (graph.cut)
        paragraph_print(stream, GRID_HTML, TONE_MUTED, "Stacks are drawn to a depth of %d.",
                        LEVELS_MAX);
    call_paths_free(&graph.paths);
}
