/* Turns the records of callers into rows that add up to their sites' times. */
#ifndef MPIPROF_SOURCES_SAMPLES_CALLER_ROWS_H
#define MPIPROF_SOURCES_SAMPLES_CALLER_ROWS_H

#include "common/profile/state/state_reader.h"

/* After the sites have been read. */
void caller_rows_add(struct state_reader *reader);

#endif
