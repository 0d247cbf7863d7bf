/* A profile's named regions as they nest. */
#ifndef MPIPROF_REPORT_ANALYSIS_NAMED_TREE_H
#define MPIPROF_REPORT_ANALYSIS_NAMED_TREE_H

#include "common/profile/profile.h"
#include "common/sources/regions/rows.h"
#include "report/base/arena.h"

/* The times are those of the threads that began the region, not of the workers that served it. */
struct region_times {
    wide_int calls;
    wide_int time_ns;
    wide_int self_ns; /* outside the regions within it */
    wide_int before_init_ns;
};

struct region_node {
    const struct named_region_row *row;
    struct region_node *parent;
    int64_t depth;     /* from 1; 0 if its parents lead nowhere */
    bool repeats;      /* its name is also further out */
    bool was_profiled; /* otherwise it is not listed, and has no summary */
    struct region_times times;
    struct named_summary *summary; /* of its name */
};

struct region_tree {
    const struct profile *profile;
    struct region_node *by_row;
    struct region_node **nodes; /* each is followed by those within it, the longest first */
    size_t count;
};

struct region_tree region_tree_build(const struct profile *profile, struct arena *arena);

/* NULL if the tree lacks it. */
struct region_node *region_tree_find(const struct region_tree *tree, int64_t region);

/* Whether a thread began this node itself, rather than serving it as a worker. */
bool region_was_begun(const struct region_tree *tree, const struct region_node *node,
                      int64_t served);

/* Declares `node`, for each name that a region's figures count under, once. */
// NOLINTBEGIN(bugprone-macro-parentheses): `node` is being declared
#define FOR_EACH_NAME_AROUND(node, tree, region)                                                   \
    for (const struct region_node *node = region_tree_find(tree, region); node;                    \
         node = node->parent)                                                                      \
        if (!node->repeats && node->summary)
// NOLINTEND(bugprone-macro-parentheses)

#endif
