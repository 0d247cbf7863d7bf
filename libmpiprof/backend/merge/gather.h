/* The ranks' common last step: one profile, one report. */
#ifndef MPIPROF_BACKEND_MERGE_GATHER_H
#define MPIPROF_BACKEND_MERGE_GATHER_H

#include "common/profile/profile.h"
#include "libmpiprof/backend/abi.h"

/* Collective over a private communicator that returns its errors. Its rank 0 writes the report.
 * If that works and no rank is missing, each removes its state file. With MPI_COMM_NULL, the
 * state files are only made ready for `mpiprof recover`. It releases the profile. */
void gather_and_report(struct profile *profile, MPI_Comm comm);

/* In its place, for ranks that end apart and may not wait for each other. Each leaves its profile
 * in the roll's folder, and the last writes the report and puts their traces beside it. It needs
 * no MPI. */
void gather_through_folder(struct profile *profile);

#endif
