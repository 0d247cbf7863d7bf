/* Each function's callers and callees. Unlike gprof's, an arc's time is that of the samples that
 * passed through it, not a share by number of calls. */
#ifndef MPIPROF_REPORT_ANALYSIS_SAMPLES_CALL_GRAPH_H
#define MPIPROF_REPORT_ANALYSIS_SAMPLES_CALL_GRAPH_H

#include "report/analysis/samples/call_tree.h"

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

struct call_graph call_graph_build(const struct call_tree *tree, const struct hotspots *functions,
                                   struct arena *arena);

#endif
