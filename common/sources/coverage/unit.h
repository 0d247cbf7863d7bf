/* Turns the data file of one compilation unit into rows, by running gcov on it. */
#ifndef MPIPROF_SOURCES_COVERAGE_UNIT_H
#define MPIPROF_SOURCES_COVERAGE_UNIT_H

#include "common/sources/coverage/reading.h"

/* The file lies below the reading's folder. Leaves a link to the unit's notes file beside it. */
bool unit_read(struct reading *reading, const char *data_path);

#endif
