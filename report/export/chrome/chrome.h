/* Trace Event JSON, for Perfetto and Chrome. */
#ifndef MPIPROF_REPORT_EXPORT_CHROME_CHROME_H
#define MPIPROF_REPORT_EXPORT_CHROME_CHROME_H

#include "report/export/events/run.h"

#include <stdio.h>

/* False if the stream or memory failed, and errno says which; or if the trace did, and its problem
 * says how. */
bool chrome_write(struct exported_run *run, FILE *file);

#endif
