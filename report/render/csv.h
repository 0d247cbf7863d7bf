/* Any tables as one table of CSV, whose first column says which of them a row is of. */
#ifndef MPIPROF_REPORT_RENDER_CSV_H
#define MPIPROF_REPORT_RENDER_CSV_H

#include "report/tables/table.h"

#include <stdio.h>

/* False if the stream or memory failed, and errno says which. */
bool csv_tables_write(const struct report_tables *tables, FILE *stream);

#endif
