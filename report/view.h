/* A report's tables for scripts: the JSON view, and CSV. */
#ifndef MPIPROF_REPORT_VIEW_H
#define MPIPROF_REPORT_VIEW_H

#include "report/analysis/analysis.h"
#include "report/render/page.h"

#define JSON_VIEW_FORMAT "mpiprof-report"

/* Each returns false if the stream or memory failed, and errno says which. The options
 * are those that every format takes, and are not used. */
bool json_view_write(const struct analysis *analysis, struct text_options options, FILE *stream);
bool csv_write(const struct analysis *analysis, struct text_options options, FILE *stream);

#endif
