/* mpiprof report --format rows: a saved profile with an object for each row, however large. */
#ifndef MPIPROF_CLI_ROWS_EXPORT_H
#define MPIPROF_CLI_ROWS_EXPORT_H

#include "cli/timeline_export.h"

/* Returns an exit status. */
int export_rows(struct output *output, const struct timeline_request *request);

#endif
