/* What whole stacks add: the call tree and the call graph. */
#include "report/analysis/samples/call_tree.h"
#include "report/base/figures.h"
#include "report/tables/code_cells.h"
#include "report/tables/subjects.h"

#include <string.h>

/* Unlike gprof's, an arc's time is that of the samples that passed through it, not a share by
 * number of calls. */
struct call_arc {
    const struct code_function *caller, *callee;
    struct hot_figures figures; /* the callee's, when called from there; a sample counts once */
    const struct call_node *last_counted;
};

/* Heaviest first. */
struct call_arcs {
    const struct call_arc **items;
    size_t count;
};

struct graph_entry {
    const struct code_function *function;
    struct hot_figures figures;
    struct call_arcs callers, callees;
};

struct call_graph {
    struct graph_entry **entries; /* heaviest first; waits are callees only */
    size_t entry_count;
    struct call_arcs arcs;
};

/* Adds the node's own samples to each arc above it. */
static void count_node(struct catalogue *arcs, const struct call_node *leaf)
{
    struct hot_figures part = {.self = leaf->figures.self};
    *(leaf->function->is_wait ? &part.waiting_ns : &part.total_ns) = part.self.time_ns;
    for (const struct call_node *node = leaf; node->parent; node = node->parent) {
        struct call_arc *arc = catalogue_item(
            arcs, &(struct call_arc){.caller = node->parent->function, .callee = node->function});
        if (arc && arc->last_counted != leaf) {
            arc->last_counted = leaf;
            hot_figures_add(&arc->figures, &part);
        }
        part.self = (struct sample_figures){0};
    }
}

static int heavier_first(const struct hot_figures *a, const struct hot_figures *b)
{
    return figure_order(hot_figures_weight_ns(b), hot_figures_weight_ns(a));
}

static int arc_order(const void *left, const void *right)
{
    const struct call_arc *a = left, *b = right;
    int order = heavier_first(&a->figures, &b->figures);
    if (!order)
        order = code_function_order(a->caller, b->caller);
    return order ? order : code_function_order(a->callee, b->callee);
}

/* Of two that tie, the one with less time of its own is the likelier caller. */
static int entry_order(const void *left, const void *right)
{
    const struct graph_entry *a = left, *b = right;
    int order = heavier_first(&a->figures, &b->figures);
    if (!order)
        order = sample_figures_order(&b->figures.self, &a->figures.self);
    if (!order)
        order = (a->callers.count > 0) - (b->callers.count > 0);
    return order ? order : code_function_order(a->function, b->function);
}

static void link_arc(struct catalogue *entries, const struct call_arc *arc)
{
    struct graph_entry *caller =
        catalogue_item(entries, &(struct graph_entry){.function = arc->caller});
    struct graph_entry *callee =
        arc->callee->is_wait
            ? NULL
            : catalogue_item(entries, &(struct graph_entry){.function = arc->callee});
    if (caller)
        ARENA_APPEND(entries->arena, caller->callees.items, caller->callees.count, arc);
    if (callee)
        ARENA_APPEND(entries->arena, callee->callers.items, callee->callers.count, arc);
}

static struct call_graph call_graph_build(const struct call_tree *tree,
                                          const struct hotspots *functions, struct arena *arena)
{
    struct catalogue arcs = CATALOGUE_OF(struct call_arc, figures, arena);
    for (size_t index = 0; index < tree->count; index++) {
        const struct sample_figures *self = &tree->nodes[index]->figures.self;
        if (self->time_ns > 0 || self->events > 0)
            count_node(&arcs, tree->nodes[index]);
    }
    catalogue_close(&arcs, arc_order);

    struct catalogue entries = CATALOGUE_OF(struct graph_entry, figures, arena);
    for (size_t index = 0; index < functions->count; index++)
        catalogue_item(&entries,
                       &(struct graph_entry){.function = functions->items[index]->function,
                                             .figures = functions->items[index]->figures});
    for (size_t index = 0; index < arcs.count; index++)
        link_arc(&entries, arcs.items[index]);
    catalogue_close(&entries, entry_order);
    return (struct call_graph){(struct graph_entry **)entries.items,
                               entries.count,
                               {(const struct call_arc **)arcs.items, arcs.count}};
}

enum {
    LEAST_PERCENT = 1,
    TREE_ROWS = 50,
    SHORT_TREE_ROWS = 15,
    NAME_COLUMNS = 60,
    INDENTED_LEVELS = 12,
    GRAPH_ENTRIES = 10,
    ARCS_PER_SIDE = 4,
};

/* A line of the tree or the graph. */
struct call_line {
    const struct code_function *function;
    const struct hot_figures *figures;
    const char *relation; /* in the graph */
    size_t depth;
    bool is_minor;
};

static struct phrase name_in_line(const struct call_line *line, unsigned indent)
{
    struct phrase lead = line->depth > indent ? phrase_format("%zu: ", line->depth)
                                              : phrase_format("%s", line->relation);
    size_t room = excess_u64(NAME_COLUMNS, 2 * (size_t)indent + strlen(lead.text));
    return phrase_format("%s%s", lead.text,
                         phrase_keep_end(phrase_code_distinct(line->function), room).text);
}

/* For people. A line with no function is empty. */
ROW_FUNCTION(describe_line, const struct call_line *line)
{
    static const struct hot_figures none;
    const struct code_function *function = line->function;
    const struct hot_figures *figures = function ? line->figures : &none;
    unsigned indent = (unsigned)min_u64(line->depth, INDENTED_LEVELS);
    PUT(row, NULL, "Total", TIME(figures->total_ns), .role = CELL_COST, .blank_if_zero = true);
    PUT(row, NULL, "Share", SHARE(figures->total_ns, row->analysis->job.time.measured_ns),
        .blank_if_zero = true);
    PUT(row, NULL, "Self", TIME(function && !function->is_wait ? figures->self.time_ns : 0),
        .blank_if_zero = true);
    PUT(row, NULL, "Waiting", TIME(figures->waiting_ns), .blank_if_zero = true);
    PUT(row, NULL, "Function", FUNCTION(function ? function->name : NULL), .indent = indent,
        .label = function ? LABEL(row, name_in_line(line, indent)) : "");
    row->is_minor = line->is_minor;
}

static bool is_light(const struct hot_figures *figures, const struct sample_analysis *samples)
{
    return hot_figures_weight_ns(figures) < samples->tree.weight_ns / 100 * LEAST_PERCENT;
}

/* The least weight of the nodes that fit in a short tree. Their callers are among them. */
static wide_int least_weight_ns(const struct call_tree *tree)
{
    wide_int heaviest_ns[SHORT_TREE_ROWS] = {0};
    for (size_t index = 0; index < tree->count; index++) {
        wide_int ns = hot_figures_weight_ns(&tree->nodes[index]->figures);
        for (wide_int *held = heaviest_ns; held < heaviest_ns + SHORT_TREE_ROWS; held++)
            if (ns > *held) {
                wide_int lighter_ns = *held;
                *held = ns;
                ns = lighter_ns;
            }
    }
    return heaviest_ns[SHORT_TREE_ROWS - 1];
}

ROW_FUNCTION(describe_node, const struct call_node *node)
{
    const wide_int *least_ns = row->context;
    bool is_minor = is_light(&node->figures, &row->analysis->samples) ||
                    hot_figures_weight_ns(&node->figures) < *least_ns;
    describe_line(row,
                  &(struct call_line){node->function, &node->figures, "", node->depth, is_minor});
    PUT(row, "depth", NULL, NUMBER(node->depth));
    PUT(row, "parent", NULL, NUMBER(node->parent ? (int64_t)node->parent->position : UNKNOWN));
    put_code_fields(row, node->function);
    PUT(row, "wait", NULL, FLAG(node->function->is_wait));
    put_hot_figures(row, &node->figures);
}

static void put_end(struct table_row *row, const char *field, const struct code_function *function)
{
    size_t object = row_open_object(row, field);
    put_code_home(row, NULL, function);
    put_code_fields(row, function);
    row_close_object(row, object);
}

ROW_FUNCTION(describe_arc, const struct call_arc *arc)
{
    put_end(row, "caller", arc->caller);
    put_end(row, "callee", arc->callee);
    PUT(row, "wait", NULL, FLAG(arc->callee->is_wait));
    put_hot_figures(row, &arc->figures);
}

/* Returns the line after them. */
static struct call_line *list_arcs(struct call_line *line, struct call_arcs arcs, bool are_callers,
                                   bool are_minor)
{
    for (size_t index = 0; index < arcs.count; index++) {
        const struct call_arc *arc = arcs.items[index];
        *line++ = (struct call_line){are_callers ? arc->caller : arc->callee, &arc->figures,
                                     are_callers ? "from " : "calls ", 1,
                                     are_minor || index >= ARCS_PER_SIDE};
    }
    return line;
}

static void add_graph(struct report_tables *tables, const struct sample_analysis *samples)
{
    struct call_graph graph = call_graph_build(&samples->tree, &samples->functions, &tables->arena);
    struct call_line *lines =
        arena_array(&tables->arena, 2 * (graph.entry_count + graph.arcs.count), sizeof *lines);
    if (!lines)
        return;
    struct call_line *line = lines;
    for (size_t index = 0; index < graph.entry_count; index++) {
        const struct graph_entry *entry = graph.entries[index];
        bool is_minor =
            !samples->exact_callers || index >= GRAPH_ENTRIES || is_light(&entry->figures, samples);
        if (index > 0)
            *line++ = (struct call_line){.is_minor = is_minor};
        line = list_arcs(line, entry->callers, true, is_minor);
        *line++ = (struct call_line){entry->function, &entry->figures, "", 0, is_minor};
        line = list_arcs(line, entry->callees, false, is_minor);
    }
    ADD_TABLE(tables, "samples.arcs", "sampled_arc",
              "Call graph: each function, with its callers above and its callees below",
              POINTERS(graph.arcs.items, graph.arcs.count, describe_arc),
              .shown = ITEMS(lines, (size_t)(line - lines), describe_line));
}

void call_stack_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct sample_analysis *samples = &analysis->samples;
    if (!samples->measured)
        return;
    if (!samples->whole_stacks) {
        tables_add_unmeasured(tables, "samples.tree");
        tables_add_unmeasured(tables, "samples.arcs");
        return;
    }
    /* A run that did not ask for stacks gets a short tree, and no graph. */
    wide_int *least_ns = arena_array(&tables->arena, 1, sizeof *least_ns);
    if (!least_ns)
        return;
    *least_ns = samples->exact_callers ? 0 : least_weight_ns(&samples->tree);
    ADD_TABLE(tables, "samples.tree", "sampled_node", "Call tree",
              POINTERS(samples->tree.nodes, samples->tree.count, describe_node),
              .context = least_ns,
              .row_limit = samples->exact_callers ? TREE_ROWS : SHORT_TREE_ROWS);
    bool has_waits = false;
    for (size_t index = 0; index < samples->tree.count; index++)
        has_waits |= samples->tree.nodes[index]->function->is_wait;
    if (has_waits)
        tables_note(tables, "",
                    "Total is useful work in a function and in all that it calls. Waiting is the "
                    "time in the brackets under it. Of MPI and OpenMP that is only the CPU time, "
                    "so a wait that sleeps there has none.");
    add_graph(tables, samples);
}
