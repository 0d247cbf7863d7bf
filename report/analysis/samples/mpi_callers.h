/* The call paths by which each MPI site was reached. Their times are measured, not sampled. */
#ifndef MPIPROF_REPORT_ANALYSIS_SAMPLES_MPI_CALLERS_H
#define MPIPROF_REPORT_ANALYSIS_SAMPLES_MPI_CALLERS_H

#include "report/analysis/samples/code.h"

struct mpi_caller {
    const char *name;
    struct source_place site;
    const struct call_path *callers; /* of the function that holds the site; NULL at a root */
    struct mpi_caller_row sum;
};

/* Longest first. */
struct mpi_callers {
    struct mpi_caller **items;
    size_t count;
};

struct mpi_callers mpi_callers_analyse(struct code *code, struct arena *arena);

#endif
