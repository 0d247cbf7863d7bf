/* Makes the rows of the states and of the threads' useful work. */
#ifndef MPIPROF_SOURCES_TIMELINE_STATE_ROWS_H
#define MPIPROF_SOURCES_TIMELINE_STATE_ROWS_H

#include "common/sources/timeline/copy.h"

/* Adds to the bins what the threads had not. */
void states_add_last(struct bins_copy *copy);

/* After that: how much of each bin the process was profiled for. */
void states_find_profiled(const struct bins_copy *copy, uint64_t ticks[MOST_BINS]);

/* After that too, and once the thread state rows are final. */
void state_rows_add(struct bins_copy *copy);

#endif
