/* How each rank spent the run, in terms that can be compared between ranks. The folded ranks have
 * one load, whose times are those of their mean. */
#ifndef MPIPROF_REPORT_ANALYSIS_LOADS_H
#define MPIPROF_REPORT_ANALYSIS_LOADS_H

#include "report/analysis/job.h"

struct load {
    const struct rank_row *row;
    double ranks;   /* that it stands for */
    double threads; /* of each; at least 1 */
    double callers; /* the threads that spend much of the run in MPI; at least 1 */
    double wall_ns;
    double mpi_ns; /* summed over a rank's threads, as is the next */
    double idle_ns;
    double wait_ns; /* the wall time that it waited for other ranks; set by mpi_waits_analyse() */
};

/* By rank. */
struct loads {
    struct load *items;
    size_t count;
};

struct loads loads_analyse(const struct job_summary *job, struct arena *arena);

/* NULL for a rank that is unknown or missing. */
struct load *loads_find(const struct loads *loads, int64_t rank);

static inline double load_busy_ns(const struct load *load)
{
    return load->wall_ns - load->wait_ns;
}

/* What time that was summed over the load's ranks and callers comes to on the wall clock. */
static inline double load_wall_of_mpi_ns(const struct load *load, double thread_ns)
{
    return thread_ns / load->ranks / load->callers;
}

#endif
