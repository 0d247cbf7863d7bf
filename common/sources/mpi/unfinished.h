/* Finds where each thread stood in MPI, in a process that had not finished. */
#ifndef MPIPROF_SOURCES_MPI_UNFINISHED_H
#define MPIPROF_SOURCES_MPI_UNFINISHED_H

#include "common/profile/source_rows.h"

/* Charges the calls in progress to their sites, and fills in each thread's last call. */
bool end_mpi_calls(const struct unfinished_state *state);

void read_last_call(struct state_reader *reader, const void *record);
void read_membership(struct state_reader *reader, const void *record);

#endif
