/* The tree of functions that the samples' call paths make. */
#ifndef MPIPROF_REPORT_ANALYSIS_SAMPLES_CALL_TREE_H
#define MPIPROF_REPORT_ANALYSIS_SAMPLES_CALL_TREE_H

#include "report/analysis/samples/hotspots.h"

/* A function that calls itself is one node, and so is one with its OpenMP bodies. A wait is a leaf
 * whose time is both its self time and its waiting time. */
struct call_node {
    struct call_node *parent; /* NULL at a root */
    const struct code_function *function;
    struct hot_figures figures;
    size_t depth;    /* 0 at a root */
    size_t position; /* in the tree's list */
    struct call_node *first_child, *next_sibling;
};

/* Each node is followed by all that lies under it. Of siblings, the heaviest comes first. */
struct call_tree {
    struct call_node **nodes;
    size_t count;
    wide_int weight_ns; /* of all its roots */
};

struct call_tree call_tree_build(struct samples samples, struct arena *arena);

/* Useful time and waiting together. */
wide_int hot_figures_weight_ns(const struct hot_figures *figures);

#endif
