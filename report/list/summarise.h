/* A job in one row: the core time that it lost, and its first finding. */
#ifndef MPIPROF_REPORT_LIST_SUMMARISE_H
#define MPIPROF_REPORT_LIST_SUMMARISE_H

#include "report/analysis/analysis.h"
#include "report/saved/summary.h"

/* The analysis is of a whole job, with its findings, and holds the row's texts. */
struct summary_row summary_of(const struct analysis *analysis);

#endif
