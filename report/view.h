/* A report's tables for scripts: the JSON view, and CSV. */
#ifndef MPIPROF_REPORT_VIEW_H
#define MPIPROF_REPORT_VIEW_H

#include "report/analysis/analysis.h"
#include "report/render/page.h"

#include <jansson.h>

#define JSON_VIEW_FORMAT "mpiprof-report"

/* All but "format" and "version", and one of those fields. NULL when out of memory. */
json_t *json_view_fields(const struct analysis *analysis);
json_t *json_view_efficiency(const struct efficiency *efficiency);

/* Each returns false if the stream or memory failed, and errno says which. */
bool json_view_write(const struct analysis *analysis, FILE *stream);
bool csv_write(const struct analysis *analysis, struct text_options options, FILE *stream);

#endif
