#include "report/analysis/samples/call_tree.h"

#include "report/base/figures.h"

struct path_node {
    const struct call_path *path;
    struct call_node *node;
    struct path_node *callee; /* while its node is being found */
};

struct builder {
    struct catalogue nodes, paths;
};

wide_int hot_figures_weight_ns(const struct hot_figures *figures)
{
    wide_int weight_ns = figures->total_ns;
    figure_add(&weight_ns, figures->waiting_ns);
    return weight_ns;
}

static struct call_node *node_under(struct builder *builder, struct call_node *parent,
                                    const struct code_function *function)
{
    if (parent && parent->function == function)
        return parent;
    return catalogue_item(
        &builder->nodes,
        &(struct call_node){parent, function, .depth = parent ? parent->depth + 1 : 0});
}

/* Climbs to a path that has a node, and makes those below it. NULL when out of memory. */
static struct call_node *node_of(struct builder *builder, const struct call_path *path)
{
    struct path_node *pending = NULL;
    struct call_node *node = NULL;
    for (; path && !node; path = path->caller) {
        struct path_node *step = catalogue_item(&builder->paths, &(struct path_node){.path = path});
        if (!step)
            return NULL;
        node = step->node;
        if (!node) {
            step->callee = pending;
            pending = step;
        }
    }
    for (; pending; pending = pending->callee)
        node = pending->node = node_under(builder, node, pending->path->line->function);
    return node;
}

static void add_sample(struct builder *builder, const struct sample *sample)
{
    struct call_node *node = node_of(builder, sample->path);
    struct hot_figures part = {.self = sample_figures_of(sample)};
    *(sample->state == SAMPLE_USEFUL ? &part.total_ns : &part.waiting_ns) = part.self.time_ns;
    if (node)
        hot_figures_add(&node->figures, &part);
}

/* A node is made after its parent. */
static void sum_upwards(const struct catalogue *nodes)
{
    for (size_t index = nodes->count; index-- > 0;) {
        const struct call_node *node = nodes->items[index];
        if (node->parent)
            hot_figures_add(&node->parent->figures,
                            &(struct hot_figures){.total_ns = node->figures.total_ns,
                                                  .waiting_ns = node->figures.waiting_ns});
    }
}

static int lightest_first(const void *left, const void *right)
{
    const struct call_node *a = left, *b = right;
    int order =
        figure_order(hot_figures_weight_ns(&a->figures), hot_figures_weight_ns(&b->figures));
    return order ? order : code_function_order(b->function, a->function);
}

/* Returns the first root. */
static struct call_node *link_siblings(struct call_tree tree)
{
    struct call_node *roots = NULL;
    for (size_t index = 0; index < tree.count; index++) {
        struct call_node *node = tree.nodes[index];
        struct call_node **first = node->parent ? &node->parent->first_child : &roots;
        node->next_sibling = *first;
        *first = node;
    }
    return roots;
}

static struct call_node *node_after(struct call_node *node)
{
    if (node->first_child)
        return node->first_child;
    while (node && !node->next_sibling)
        node = node->parent;
    return node ? node->next_sibling : NULL;
}

struct call_tree call_tree_build(struct samples samples, struct arena *arena)
{
    struct builder builder = {CATALOGUE_OF(struct call_node, figures, arena),
                              CATALOGUE_OF(struct path_node, node, arena)};
    for (size_t index = 0; index < samples.count; index++)
        add_sample(&builder, &samples.items[index]);
    sum_upwards(&builder.nodes);
    catalogue_close(&builder.paths, NULL);
    catalogue_close(&builder.nodes, lightest_first);

    struct call_tree tree = {(struct call_node **)builder.nodes.items, builder.nodes.count, 0};
    size_t position = 0;
    for (struct call_node *node = link_siblings(tree); node; node = node_after(node)) {
        if (!node->parent)
            figure_add(&tree.weight_ns, hot_figures_weight_ns(&node->figures));
        node->position = position;
        tree.nodes[position++] = node;
    }
    return tree;
}
