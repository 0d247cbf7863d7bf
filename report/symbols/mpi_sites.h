/* Which MPI function a place in the code called. */
#ifndef MPIPROF_REPORT_SYMBOLS_MPI_SITES_H
#define MPIPROF_REPORT_SYMBOLS_MPI_SITES_H

#include <stdbool.h>
#include <stddef.h>

#define ANY_MPI_FUNCTION "MPI_"

struct mpi_site {
    /* "MPI_Send", or ANY_MPI_FUNCTION for a communicator's creation that was not counted. NULL for
     * a place that is no MPI call, or that led to several functions. */
    const char *function;
    bool several;
    bool line_lost; /* set by the search: the compiler gave the call some other line */
};

/* Whether the first `length` bytes of `name` are the function's name in any of its bindings. */
bool names_mpi_function(const char *name, size_t length, const char *function);

#endif
