/* The JSON view: the analysis, in seconds, for scripts to read. */
#ifndef MPIPROF_REPORT_JSON_VIEW_H
#define MPIPROF_REPORT_JSON_VIEW_H

#include "report/analysis/analysis.h"

#include <jansson.h>

#define JSON_VIEW_FORMAT "mpiprof-report"

/* All but "format" and "version". NULL when out of memory. */
json_t *json_view_fields(const struct analysis *analysis);

/* False if the stream or memory failed, and errno says which. */
bool json_view_write(const struct analysis *analysis, FILE *stream);

#endif
