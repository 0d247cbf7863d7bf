/* One call of a library is one thing for the user to change, whatever MPI does under it. */
#ifndef MPIPROF_REPORT_FINDINGS_LIBRARY_CALLS_H
#define MPIPROF_REPORT_FINDINGS_LIBRARY_CALLS_H

#include "report/findings/diagnosis.h"

/* Takes findings that are sorted by cost, and makes one of those on messages under one such call.
 * The costliest keeps its kind, cause and gain, and takes the others' costs. Returns how many are
 * left. */
size_t findings_join_library_calls(const struct diagnosis *diagnosis, struct finding *items,
                                   size_t count);

#endif
