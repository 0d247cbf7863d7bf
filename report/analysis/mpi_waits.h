/* Estimates how much of the time in MPI was waiting for other ranks, by comparing calls that moved
 * as much data. docs/methods.md says where it fails. */
#ifndef MPIPROF_REPORT_ANALYSIS_MPI_WAITS_H
#define MPIPROF_REPORT_ANALYSIS_MPI_WAITS_H

#include "report/analysis/mpi_calls.h"
#include "report/analysis/transfer_times.h"

/* Also sets each load's wait_ns. */
struct waits mpi_waits_analyse(const struct profile *profile, const struct job_summary *job,
                               const struct loads *loads, struct arena *arena);

/* False if the profile shows that data moved, but has no record of which calls were long; or if
 * calls that had not ended hold much of the time. */
bool mpi_waits_are_known(const struct profile *profile, const struct job_summary *job);

/* Sets the wait_ns of each function or site, from the waits of one rank or, with UNKNOWN, of all.
 * Returns their sum. */
wide_int mpi_waits_total(const struct waits *waits, int64_t rank, struct call_summaries *calls);

/* By site and rank. */
void waits_sort(const struct waits *waits);

/* Those of one site. */
struct waits waits_at(const struct waits *waits, const struct group_key *site);

/* Polls with work between them hold the rank up only for their own time. */
bool wait_is_between_work(const struct wait *wait);

/* With the time between back-to-back polls. */
static inline double wait_lost_ns(const struct wait *wait)
{
    return wait->wait_ns + (double)wait->row->between_ns;
}

#endif
