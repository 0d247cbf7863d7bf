/* Finds and runs gcov. */
#ifndef MPIPROF_SOURCES_COVERAGE_GCOV_TOOL_H
#define MPIPROF_SOURCES_COVERAGE_GCOV_TOOL_H

#include "common/sources/coverage/reading.h"

#include <stdio.h>

/* Sets the reading's gcov to one of this major version of GCC. */
bool gcov_choose(struct reading *reading, int version);

/* The JSON that gcov prints for a data file, for the caller to close. NULL if gcov fails. */
FILE *gcov_run(const struct reading *reading, const char *data_path);

#endif
