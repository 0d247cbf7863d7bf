/* Sums what the threads did on the critical path: from their calls and, between those, from their
 * samples. */
#ifndef MPIPROF_REPORT_TRACE_PATH_PARTS_H
#define MPIPROF_REPORT_TRACE_PATH_PARTS_H

#include "report/trace/following.h"

/* Takes the threads' spans, as far as they lie in the two stretches: before any gap, and after. */
void path_parts_sum(struct following *following, const struct code *code,
                    const struct time_span covered[2]);

#endif
