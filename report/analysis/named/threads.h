/* Gives each named region its threads' time in each state, and from that its efficiency. */
#ifndef MPIPROF_REPORT_ANALYSIS_NAMED_THREADS_H
#define MPIPROF_REPORT_ANALYSIS_NAMED_THREADS_H

#include "report/analysis/named/summary.h"

/* Fills in the summaries that the tree points to. */
void region_threads_analyse(const struct region_tree *tree, struct arena *arena);

#endif
