#include "report/analysis/named/tree.h"

#include "common/profile/rows/job_rows.h"
#include "report/base/figures.h"

#include <stdlib.h>

static struct region_node *node_of(const struct region_tree *tree, int64_t region)
{
    const struct named_region_row *first = tree->profile->sets[ROWS_NAMED_REGIONS].rows;
    const struct named_region_row *row = profile_find(tree->profile, ROWS_NAMED_REGIONS,
                                                      &(struct named_region_row){.region = region});
    return row && tree->by_row ? &tree->by_row[row - first] : NULL;
}

struct region_node *region_tree_find(const struct region_tree *tree, int64_t region)
{
    struct region_node *node = node_of(tree, region);
    return node && node->depth ? node : NULL;
}

/* A damaged profile may lack a parent, or have a loop. */
static void find_depth(struct region_node *node)
{
    const struct region_node *outer = node;
    int64_t depth = 1;
    for (; outer->parent && depth < NAMED_REGION_DEPTH_LIMIT; depth++) {
        outer = outer->parent;
        node->repeats |= outer->row->name == node->row->name;
    }
    node->depth = outer->row->parent == UNKNOWN ? depth : 0;
}

bool region_was_begun(const struct region_tree *tree, const struct region_node *node,
                      int64_t served)
{
    const struct region_node *innermost_served = region_tree_find(tree, served);
    return !innermost_served || node->depth > innermost_served->depth;
}

static void add_times(const struct region_tree *tree, int64_t region, int64_t served,
                      struct region_times times)
{
    struct region_node *own = region_tree_find(tree, region);
    if (own)
        figure_add(&own->times.calls, times.calls);
    for (struct region_node *node = own; node; node = node->parent)
        node->was_profiled = true;
    for (struct region_node *node = own; node && region_was_begun(tree, node, served);
         node = node->parent) {
        figure_add(&node->times.time_ns, times.time_ns);
        figure_add(&node->times.self_ns, node == own ? times.time_ns : 0);
        figure_add(&node->times.before_init_ns, times.before_init_ns);
    }
}

static int depth_first(const void *left, const void *right)
{
    const struct region_node *a = *(struct region_node *const *)left;
    const struct region_node *b = *(struct region_node *const *)right;
    int shallower_first = figure_order(a->depth, b->depth);
    while (a->depth > b->depth)
        a = a->parent;
    while (b->depth > a->depth)
        b = b->parent;
    if (a == b)
        return shallower_first;
    while (a->parent != b->parent)
        a = a->parent, b = b->parent;
    int order = figure_order(b->times.time_ns, a->times.time_ns);
    order = order ? order : name_order(a->row->name, b->row->name);
    return order ? order : figure_order(a->row->region, b->row->region);
}

struct region_tree region_tree_build(const struct profile *profile, struct arena *arena)
{
    const struct named_region_row *rows = profile->sets[ROWS_NAMED_REGIONS].rows;
    size_t count = profile->sets[ROWS_NAMED_REGIONS].count;
    struct region_tree tree = {profile, arena_array(arena, count, sizeof *tree.by_row),
                               arena_array(arena, count, sizeof(struct region_node *)), 0};
    if (!tree.by_row || !tree.nodes)
        return tree;
    for (size_t index = 0; index < count; index++)
        tree.by_row[index] =
            (struct region_node){.row = &rows[index], .parent = node_of(&tree, rows[index].parent)};
    for (size_t index = 0; index < count; index++)
        find_depth(&tree.by_row[index]);
    FOR_EACH_ROW (named_region_thread_row, row, profile, ROWS_NAMED_REGION_THREADS)
        add_times(&tree, row->region, row->served,
                  (struct region_times){row->calls, .before_init_ns = row->before_init_ns});
    FOR_EACH_ROW (thread_state_row, row, profile, ROWS_THREAD_STATES)
        add_times(&tree, row->named_region, row->served,
                  (struct region_times){.time_ns = row->time_ns});
    for (struct region_node *node = tree.by_row; node < tree.by_row + count; node++)
        if (node->was_profiled)
            tree.nodes[tree.count++] = node;
    qsort(tree.nodes, tree.count, sizeof(struct region_node *), depth_first);
    return tree;
}
