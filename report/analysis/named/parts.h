/* Gives each named region its MPI sites, constructs and sampled functions. */
#ifndef MPIPROF_REPORT_ANALYSIS_NAMED_PARTS_H
#define MPIPROF_REPORT_ANALYSIS_NAMED_PARTS_H

#include "report/analysis/named/summary.h"

/* Fills in the summaries that the tree points to. */
void region_parts_analyse(const struct region_tree *tree, const struct code *code,
                          struct arena *arena);

#endif
