/* A table for any kind of row, made from its columns' units and roles. */
#ifndef MPIPROF_REPORT_TABLES_FROM_SCHEMA_H
#define MPIPROF_REPORT_TABLES_FROM_SCHEMA_H

#include "common/profile/profile.h"
#include "report/tables/table.h"

/* Adds the table "other.SCHEMA". Its rows are summed over ranks, threads, named regions and time
 * bins, and the costliest come first. The cost is the first summed time, or else the first sum. */
void tables_add_from_schema(struct report_tables *tables, const struct profile *profile,
                            enum row_kind kind);

#endif
