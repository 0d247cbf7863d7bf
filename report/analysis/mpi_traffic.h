/* Where MPI's data went: between which ranks, on which communicators, and to which files. */
#ifndef MPIPROF_REPORT_ANALYSIS_MPI_TRAFFIC_H
#define MPIPROF_REPORT_ANALYSIS_MPI_TRAFFIC_H

#include "common/profile/rows/mpi_rows.h"
#include "report/analysis/groups.h"

struct communicator_summary {
    const struct group_key *key; /* its number is the communicator's size */
    wide_int calls;
    wide_int time_ns;
    wide_int bytes_sent;
    wide_int bytes_received;
};

struct transfers {
    wide_int calls;
    wide_int bytes;
    wide_int time_ns;
};

struct file_summary {
    const char *path;
    struct transfers reads, writes;
    wide_int time_ns;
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
double transfers_bytes_per_s(const struct transfers *transfers);

#endif
