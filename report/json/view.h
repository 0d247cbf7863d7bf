/* The JSON view: the analysis, in seconds, for scripts to read. */
#ifndef MPIPROF_REPORT_JSON_VIEW_H
#define MPIPROF_REPORT_JSON_VIEW_H

#include "report/analysis/analysis.h"

#include <stdio.h>

#define JSON_VIEW_FORMAT "mpiprof-report"

/* False if the stream or memory failed, and errno says which. */
bool json_view_write(const struct analysis *analysis, FILE *stream);

#endif
