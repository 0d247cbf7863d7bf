#include "report/analysis/samples/call_graph.h"

#include "report/base/figures.h"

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

static void append(struct call_arcs *list, const struct call_arc *arc, struct arena *arena)
{
    const struct call_arc **items = arena_extend(arena, list->items, list->count, sizeof(void *));
    if (!items)
        return;
    items[list->count++] = arc;
    list->items = items;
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
        append(&caller->callees, arc, entries->arena);
    if (callee)
        append(&callee->callers, arc, entries->arena);
}

struct call_graph call_graph_build(const struct call_tree *tree, const struct hotspots *functions,
                                   struct arena *arena)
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
