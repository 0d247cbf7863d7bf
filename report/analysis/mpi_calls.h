/* MPI calls, summed by function or by call site. */
#ifndef MPIPROF_REPORT_ANALYSIS_MPI_CALLS_H
#define MPIPROF_REPORT_ANALYSIS_MPI_CALLS_H

#include "common/sources/mpi/rows.h"
#include "report/analysis/routes.h"
#include "report/analysis/spread.h"

struct call_summary {
    const struct group_key *key; /* a function has an unknown place */
    const struct group *rows;
    struct mpi_call_row sum; /* its time is unknown if the calls were only counted */
    wide_int wait_ns;        /* the estimated part of that time; see mpi_waits_total() */
    bool is_site;
    bool estimated;
    bool outside_run;     /* MPI's init or finalize, which the measured time leaves out */
    struct spread time;   /* covers no ranks if the time is unknown */
    wide_int messages;    /* of a site, as are their sizes */
    struct groups sizes;  /* smallest first */
    struct routes routes; /* of a site */
};

/* Longest first, with those outside the run last. */
struct call_summaries {
    struct call_summary *items;
    size_t count;
    size_t count_in_run;
    struct groups sizes; /* of all the sites, by site */
};

bool mpi_function_is_outside_run(const char *name);

/* By site, or else by function. */
struct call_summaries mpi_calls_analyse(const struct profile *profile, bool by_site,
                                        struct arena *arena);

#endif
