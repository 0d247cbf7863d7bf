/* Reads a profile's trace for its exact waits and its critical path. */
#ifndef MPIPROF_REPORT_TRACE_TRACE_ANALYSIS_H
#define MPIPROF_REPORT_TRACE_TRACE_ANALYSIS_H

#include "report/trace/traced_run.h"

/* Whether the profile has a trace in which ranks or threads can have waited for each other. */
bool traced_run_is_possible(const struct profile *profile);

/* NULL when the arena runs out of memory. The result lasts as long as that, the profile and its
 * code. */
const struct traced_run *traced_run_read(const struct profile *profile, const char *profile_path,
                                         const struct code *code, struct traced_scope scope,
                                         struct arena *arena);

#endif
