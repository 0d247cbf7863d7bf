/* The part of libgcov's counts that came while profiling ran. It is kept in copies of libgcov's
 * structures, which libgcov can write out as it does its own. The program's counts stay whole. */
#ifndef MPIPROF_SOURCES_COVERAGE_PROFILED_COUNTS_H
#define MPIPROF_SOURCES_COVERAGE_PROFILED_COUNTS_H

#include "common/sources/coverage/libgcov.h"

/* At each stop and each start. */
void profiled_counts_toggle(void);

void profiled_counts_reset(void);

/* The units to write out for a module, once, at the end. NULL if the reading has failed. */
struct gcov_unit *profiled_counts_finish(struct reading *reading, const struct libgcov *libgcov);

#endif
