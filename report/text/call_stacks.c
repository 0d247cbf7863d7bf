/* What whole stacks add: the call tree and the call graph. */
#include "report/text/grid_major.h"
#include "report/text/hot_phrases.h"
#include "report/text/sections.h"

#include <string.h>

enum {
    LEAST_PERCENT = 1,
    TREE_ROWS = 50,
    TREE_NAME_COLUMNS = 60,
    INDENTED_LEVELS = 12,
    GRAPH_ENTRIES = 10,
    ARCS_PER_SIDE = 4,
};

/* A line of the tree or the graph. One with no function is empty. */
struct call_line {
    const struct code_function *function;
    const struct hot_figures *figures;
    const char *relation; /* in the graph */
    size_t depth;
    bool is_major;
};

static struct phrase indented_name(const struct call_line *line)
{
    struct phrase lead =
        phrase_format("%*s%s", 2 * (int)min_u64(line->depth, INDENTED_LEVELS), "", line->relation);
    if (line->depth > INDENTED_LEVELS)
        lead = phrase_format("%s%zu: ", lead.text, line->depth);
    size_t room = excess_u64(TREE_NAME_COLUMNS, strlen(lead.text));
    return phrase_format("%s%s", lead.text,
                         phrase_keep_end(phrase_code_distinct(line->function), room).text);
}

static void fill_call(const void *row, const void *context, struct phrase *cell)
{
    static const struct hot_figures none;
    const struct call_line *line = row;
    const struct analysis *analysis = context;
    const struct hot_figures *figures = line->function ? line->figures : &none;
    *cell++ = phrase_time_if_any(figures->total_ns);
    *cell++ = figures->total_ns ? phrase_share(figures->total_ns, analysis->job.time.measured_ns)
                                : phrase_text("");
    *cell++ =
        phrase_time_if_any(line->function && !line->function->is_wait ? figures->self.time_ns : 0);
    *cell++ = phrase_time_if_any(figures->waiting_ns);
    *cell = line->function ? indented_name(line) : phrase_text("");
}

static bool call_is_major(const void *row, const void *context)
{
    (void)context;
    return ((const struct call_line *)row)->is_major;
}

static void write_calls(struct page *page, const char *title, const struct call_line *lines,
                        size_t count, size_t limit, const struct analysis *analysis)
{
    static const struct grid_column columns[] = {
        {"Total", GRID_FIGURE, false},  {"Share", GRID_FIGURE, false},
        {"Self", GRID_FIGURE, false},   {"Waiting", GRID_FIGURE, false},
        {"Function", GRID_NAME, false},
    };
    grid_write_major(page,
                     &(struct grid){title, GRID_COLUMNS(columns), .key_columns = 1,
                                    GRID_ROWS(lines, count), .row_limit = limit, .fill = fill_call,
                                    .context = analysis},
                     call_is_major);
}

static bool weighs_enough(const struct hot_figures *figures, const struct sample_analysis *samples)
{
    wide_int sampled_ns = 0;
    for (int state = 0; state < SAMPLE_STATE_COUNT; state++)
        sampled_ns = numbers_sum(sampled_ns, samples->in_state[state].time_ns);
    return hot_figures_weight_ns(figures) >= sampled_ns / 100 * LEAST_PERCENT;
}

static void write_tree(struct page *page, const struct analysis *analysis)
{
    const struct call_tree *tree = &analysis->samples.tree;
    struct call_line *lines = arena_array(&page->arena, tree->count, sizeof *lines);
    if (!lines || !tree->count)
        return;
    for (size_t index = 0; index < tree->count; index++) {
        const struct call_node *node = tree->nodes[index];
        lines[index] = (struct call_line){node->function, &node->figures, "", node->depth,
                                          weighs_enough(&node->figures, &analysis->samples)};
    }
    write_calls(page, "Call tree", lines, tree->count, TREE_ROWS, analysis);
    page_paragraph(
        page, "",
        "Total is useful work in a function and in all that it calls. Waiting is CPU "
        "time in the waits under it, which are in brackets; a wait that sleeps has none.");
}

/* Returns the line after them. */
static struct call_line *add_arcs(struct call_line *line, struct call_arcs arcs, bool are_callers,
                                  bool of_major_entry)
{
    for (size_t index = 0; index < arcs.count; index++) {
        const struct call_arc *arc = arcs.items[index];
        *line++ = (struct call_line){are_callers ? arc->caller : arc->callee, &arc->figures,
                                     are_callers ? "from " : "calls ", 1,
                                     of_major_entry && index < ARCS_PER_SIDE};
    }
    return line;
}

static void write_graph(struct page *page, const struct analysis *analysis)
{
    const struct call_graph *graph = &analysis->samples.graph;
    struct call_line *lines =
        arena_array(&page->arena, 2 * (graph->entry_count + graph->arcs.count), sizeof *lines);
    if (!lines)
        return;
    struct call_line *line = lines;
    for (size_t index = 0; index < graph->entry_count; index++) {
        const struct graph_entry *entry = graph->entries[index];
        bool is_major = index < GRAPH_ENTRIES && weighs_enough(&entry->figures, &analysis->samples);
        if (index > 0)
            *line++ = (struct call_line){.is_major = is_major};
        line = add_arcs(line, entry->callers, true, is_major);
        *line++ = (struct call_line){entry->function, &entry->figures, "", 0, is_major};
        line = add_arcs(line, entry->callees, false, is_major);
    }
    write_calls(page, "Call graph: each function, with its callers above and its callees below",
                lines, (size_t)(line - lines), SIZE_MAX, analysis);
}

void text_call_stacks(struct page *page, const struct analysis *analysis)
{
    write_tree(page, analysis);
    write_graph(page, analysis);
}
