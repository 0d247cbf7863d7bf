/* Where MPI's data went: between which ranks, on which communicators, and to which files. */
#ifndef MPIPROF_REPORT_ANALYSIS_MPI_TRAFFIC_H
#define MPIPROF_REPORT_ANALYSIS_MPI_TRAFFIC_H

#include "common/profile/rows/mpi_rows.h"
#include "report/analysis/groups.h"

struct communicator_summary {
    const struct group_key *key; /* its number is the communicator's size */
    int64_t calls;
    int64_t time_ns;
    int64_t bytes_sent;
    int64_t bytes_received;
};

struct transfers {
    int64_t calls;
    int64_t bytes;
    int64_t time_ns;
};

struct file_summary {
    const char *path;
    struct transfers reads, writes;
    int64_t time_ns;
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
