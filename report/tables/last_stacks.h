/* The cells that give a thread's last call stack, in the tables of ranks and of threads. */
#ifndef MPIPROF_REPORT_TABLES_LAST_STACKS_H
#define MPIPROF_REPORT_TABLES_LAST_STACKS_H

#include "report/tables/table.h"

void put_last_stack(struct table_row *row, int64_t rank, int64_t thread);

#endif
