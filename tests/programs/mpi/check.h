/* For the test programs. A comment of the form "expect CALLS SENT RECEIVED" states the totals, over
 * all ranks, of the MPI call that starts on the next line. */
#ifndef MPIPROF_TESTS_CHECK_H
#define MPIPROF_TESTS_CHECK_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __LINE__))

_Noreturn static inline void check_failed(const char *condition, int line)
{
    fprintf(stderr, "line %d: %s is false\n", line, condition);
    exit(EXIT_FAILURE);
}

static inline int world_rank(void)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

#define WORLD MPI_COMM_WORLD

#endif
