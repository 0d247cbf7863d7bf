/* Divides the time of calls into their transfer, which they would have taken had no rank been
 * late, and their waiting. */
#ifndef MPIPROF_REPORT_ANALYSIS_TRANSFER_TIMES_H
#define MPIPROF_REPORT_ANALYSIS_TRANSFER_TIMES_H

#include "common/sources/mpi/rows.h"
#include "report/analysis/loads.h"

struct wait {
    const struct mpi_wait_row *row;
    const struct group_key *site;
    struct load *load;
    const struct load *peer; /* NULL if unknown */
    bool is_collective;
    double wait_ns;                           /* the part of the row's time */
    const struct mpi_file_wait_row *file_row; /* that `row` was made from; NULL outside MPI-IO */
};

/* By site and rank. */
struct waits {
    struct wait *items;
    size_t count;
};

/* Sets each wait_ns to the rest of its row's time. */
void transfer_times_subtract(const struct waits *waits, const struct profile *profile,
                             struct arena *arena);

#endif
