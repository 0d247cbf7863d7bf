/* MPI calls, summed by function or by call site. */
#ifndef MPIPROF_REPORT_ANALYSIS_MPI_CALLS_H
#define MPIPROF_REPORT_ANALYSIS_MPI_CALLS_H

#include "common/sources/mpi/rows.h"
#include "report/analysis/spread.h"

struct size_bar {
    int64_t least_bytes;
    wide_int messages;
};

struct call_summary {
    const struct group_key *key; /* a function has an unknown place */
    const struct group *rows;
    struct mpi_call_row sum; /* its time is unknown if the calls were only counted */
    wide_int wait_ns;        /* the estimated part of that time; see mpi_waits_total() */
    bool is_site;
    bool estimated;
    bool outside_run;       /* MPI's init or finalize, which the measured time leaves out */
    struct spread time;     /* covers no ranks if the time is unknown */
    struct size_bar *sizes; /* of a site, smallest first */
    size_t size_count;
};

/* Longest first, with those outside the run last. */
struct call_summaries {
    struct call_summary *items;
    size_t count;
    size_t count_in_run;
};

bool mpi_function_is_outside_run(const char *name);

struct call_summaries mpi_functions_analyse(const struct profile *profile, struct arena *arena);
struct call_summaries mpi_sites_analyse(const struct profile *profile, struct arena *arena);

#endif
