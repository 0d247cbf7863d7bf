/* The tables of the paths that led to call sites. */
#ifndef MPIPROF_REPORT_TABLES_CALLERS_H
#define MPIPROF_REPORT_TABLES_CALLERS_H

#include "report/analysis/samples/callers.h"
#include "report/tables/table.h"

void tables_add_callers(struct report_tables *tables, enum site_kind kind);

#endif
