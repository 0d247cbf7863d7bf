/* What the tables of a stretch can hold. */
#ifndef MPIPROF_REPORT_TABLES_STRETCH_H
#define MPIPROF_REPORT_TABLES_STRETCH_H

#include "report/tables/table.h"

/* Makes every table and figure unknown that is not kept by time. */
void tables_keep_to_stretch(struct report_tables *tables);

#endif
