/* Cells for counters, and for the figures that follow from them. */
#ifndef MPIPROF_REPORT_TABLES_COUNTER_CELLS_H
#define MPIPROF_REPORT_TABLES_COUNTER_CELLS_H

#include "report/analysis/analysis.h"
#include "report/tables/table.h"

/* Each gives an object of figures, and a list of those that are scaled. `scope` may be NULL. */
void put_counts(struct table_row *row, const struct counted_scope *scope);
void put_derived(struct table_row *row, const struct counted_scope *scope);

#endif
