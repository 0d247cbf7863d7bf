/* Sampled code, as people read it. */
#ifndef MPIPROF_REPORT_TABLES_CODE_PHRASES_H
#define MPIPROF_REPORT_TABLES_CODE_PHRASES_H

#include "report/analysis/samples/samples.h"

/* "halo.c", or the module if no file is known, or both if the function has a namesake. */
struct phrase phrase_code_home(const struct code_function *function);

/* For lists with no column for the home: "solve", or "helper (halo.c, app)" if it has a namesake.
 */
struct phrase phrase_code_distinct(const struct code_function *function);

/* "halo.c:88", or the module. */
struct phrase phrase_code_where(const struct code_line *line);

/* "halo.c:88", or the function. Empty for NULL. */
struct phrase phrase_code_caller(const struct code_line *line);

/* The event that was sampled, or nothing. */
struct phrase phrase_event(const struct sample_analysis *samples);

#endif
