/* All the tables of a report. */
#ifndef MPIPROF_REPORT_TABLES_BUILD_H
#define MPIPROF_REPORT_TABLES_BUILD_H

#include "report/analysis/analysis.h"
#include "report/tables/table.h"

/* The analysis must outlive the tables. When out of memory, sets errno and returns false, and the
 * tables need not be released. */
bool tables_build(struct report_tables *tables, const struct analysis *analysis);

#endif
