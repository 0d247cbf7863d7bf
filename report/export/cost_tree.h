/* Sampled and measured costs on one tree of source lines, as other profilers' formats hold them. */
#ifndef MPIPROF_REPORT_EXPORT_COST_TREE_H
#define MPIPROF_REPORT_EXPORT_COST_TREE_H

#include "report/analysis/analysis.h"

#include <stdio.h>

enum metric {
    METRIC_CPU_NS, /* sampled; a wait is a leaf of its own */
    METRIC_SAMPLES,
    METRIC_EVENTS,
    METRIC_MPI_NS,
    METRIC_MPI_CALLS,
    METRIC_OPENMP_WAIT_NS,
    METRIC_REAL_NS, /* METRIC_CPU_NS, and the time asleep or with no core */
    METRIC_COUNT
};

struct time_unit {
    const char *symbol, *name; /* "ns", "nanoseconds" */
};

struct metric_name {
    enum metric metric;
    const char *name;             /* letters, digits and underscores */
    const struct time_unit *unit; /* NULL for a count */
};

/* Functions and lines are numbered from 1, in the order of their lists. */
struct cost_function {
    const char *name;
    const char *file;        /* NULL if unknown */
    const char *module_name; /* only where the file is unknown */
    size_t number;
};

struct cost_line {
    const struct cost_function *function;
    int64_t line; /* 0 if unknown */
    size_t number;
};

struct cost_node {
    struct cost_node *caller; /* NULL at a root */
    const struct cost_line *line;
    /* Readers sum in 64 bits, so a metric's unit is coarse enough for all nodes' sum to fit. */
    wide_int self[METRIC_COUNT];
    wide_int total[METRIC_COUNT];
    bool has_self;
};

struct cost_tree {
    struct metric_name metrics[METRIC_COUNT]; /* those that the profile has */
    size_t metric_count;
    wide_int sums[METRIC_COUNT];
    struct catalogue functions, lines, nodes; /* a node comes after its caller */
    struct arena arena;
};

/* Why the tree would be empty, as a clause; or NULL. */
const char *cost_tree_obstacle(const struct analysis *analysis);

/* If this runs out of memory, the tree is empty. Its arena needs releasing in any case. */
void cost_tree_build(struct cost_tree *tree, const struct analysis *analysis);

/* Says which stretch of the run the costs are of. Empty for a whole run. */
struct phrase cost_tree_stretch(const struct analysis *analysis);

#endif
