/* The formats of other tools. Each writer returns false if the stream or memory failed, and errno
 * says which. The options are those of the table of formats, and are not used. */
#ifndef MPIPROF_REPORT_EXPORT_EXPORTS_H
#define MPIPROF_REPORT_EXPORT_EXPORTS_H

#include "report/text/report.h"

bool callgrind_write(const struct analysis *analysis, struct text_options options, FILE *stream);
bool pprof_write(const struct analysis *analysis, struct text_options options, FILE *stream);
bool folded_write(const struct analysis *analysis, struct text_options options, FILE *stream);

/* Why there is nothing to write, as a clause; or NULL. */
const char *folded_obstacle(const struct analysis *analysis);

#endif
