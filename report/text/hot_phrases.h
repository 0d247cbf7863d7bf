/* Sampled code, as the text report spells it. */
#ifndef MPIPROF_REPORT_TEXT_HOT_PHRASES_H
#define MPIPROF_REPORT_TEXT_HOT_PHRASES_H

#include "report/analysis/samples/code.h"
#include "report/text/phrases.h"

/* "solve", or "[unnamed code in app]". */
struct phrase phrase_code(const struct code_function *function);

/* "halo.c", or the module if no file is known, or both if the function has a namesake. */
struct phrase phrase_code_home(const struct code_function *function);

/* For lists with no column for the home: "solve", or "helper (halo.c, app)" if it has a namesake.
 */
struct phrase phrase_code_distinct(const struct code_function *function);

/* "halo.c:88", or the module. */
struct phrase phrase_code_where(const struct code_line *line);

/* "halo.c:88", or the function. Empty for NULL. */
struct phrase phrase_code_caller(const struct code_line *line);

#endif
