#include "report/analysis/named/regions.h"

#include "report/analysis/named/parts.h"
#include "report/analysis/named/threads.h"
#include "report/base/figures.h"

static void add_node(struct region_times *sum, const struct region_node *node)
{
    figure_add(&sum->calls, node->times.calls);
    figure_add(&sum->self_ns, node->times.self_ns);
    if (node->repeats)
        return;
    figure_add(&sum->time_ns, node->times.time_ns);
    figure_add(&sum->before_init_ns, node->times.before_init_ns);
}

static int longest_first(const void *left, const void *right)
{
    const struct named_summary *a = left, *b = right;
    int order = figure_order(b->times.time_ns, a->times.time_ns);
    return order ? order : name_order(a->name, b->name);
}

struct named_regions named_regions_analyse(const struct profile *profile, const struct code *code,
                                           struct arena *arena)
{
    struct region_tree tree = region_tree_build(profile, arena);
    struct catalogue names = CATALOGUE_OF(struct named_summary, times, arena);
    for (size_t index = 0; index < tree.count; index++) {
        struct region_node *node = tree.nodes[index];
        node->summary = catalogue_item(&names, &(struct named_summary){.name = node->row->name});
        if (node->summary)
            add_node(&node->summary->times, node);
    }
    catalogue_close(&names, longest_first);
    if (!arena->out_of_memory) {
        region_threads_analyse(&tree, arena);
        region_parts_analyse(&tree, code, arena);
    }
    return (struct named_regions){tree, (struct named_summary **)names.items, names.count};
}
