/* Execution counts of the lines in code that was built with --coverage. Without the setting, these
 * functions do nothing. */
#ifndef MPIPROF_SOURCES_COVERAGE_COVERAGE_H
#define MPIPROF_SOURCES_COVERAGE_COVERAGE_H

#include "common/profile/profile.h"

/* For the process's start. */
void coverage_expect(void);

/* Adds this process's rows. The surroundings must be held. */
void coverage_take(struct profile *profile, int64_t rank);

#endif
