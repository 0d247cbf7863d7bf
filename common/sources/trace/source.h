/* What the merge needs of the running process's trace. */
#ifndef MPIPROF_SOURCES_TRACE_SOURCE_H
#define MPIPROF_SOURCES_TRACE_SOURCE_H

#include "common/base/compiler.h"

/* For a rank that has taken its profile, and ends before the report has a name. Makes its work file
 * a whole trace, which then outlasts the state. Returns its path, or "" if there is none. Call
 * inside surroundings_hold(). */
const char *trace_set_aside(void) CORE_SYMBOL(trace_set_aside);

#endif
