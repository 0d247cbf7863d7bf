/* Any tables as one table of CSV, whose first column says which of them a row is of. */
#ifndef MPIPROF_REPORT_RENDER_CSV_H
#define MPIPROF_REPORT_RENDER_CSV_H

#include "report/tables/table.h"

#include <stdio.h>

/* False if the stream or memory failed, and errno says which. */
bool csv_tables_write(const struct report_tables *tables, FILE *stream);

/* The same with other first columns than a report's, for rows that have no place as a key. The
 * very first is "kind". */
bool csv_columns_write(const char *const *columns, size_t count, const struct report_tables *tables,
                       FILE *stream);

#endif
