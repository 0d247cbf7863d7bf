/* Where MPI's data went: between which ranks, on which communicators, and to which files. */
#ifndef MPIPROF_REPORT_ANALYSIS_MPI_TRAFFIC_H
#define MPIPROF_REPORT_ANALYSIS_MPI_TRAFFIC_H

#include "common/sources/mpi/rows.h"
#include "report/analysis/groups.h"

struct communicator_summary {
    const struct group_key *key; /* its number is the communicator's size */
    struct mpi_communicator_row sum;
};

struct file_summary {
    struct mpi_file_row sum;
    wide_int time_ns; /* of reads and writes */
};

struct mpi_traffic {
    const struct mpi_pair_row **pairs; /* most bytes first */
    size_t pair_count;
    struct communicator_summary *communicators; /* longest first */
    size_t communicator_count;
    struct file_summary *files; /* longest first */
    size_t file_count;
};

void mpi_traffic_analyse(struct mpi_traffic *traffic, const struct profile *profile,
                         struct arena *arena);

/* The rate of one rank, as time is summed over ranks. Negative if no time was measured. */
double transfers_bytes_per_s(wide_int bytes, wide_int time_ns);

#endif
