/* A rank's own account of its computing, which shows whether a job was really balanced. */
#ifndef BENCH_OWN_CLOCK_H
#define BENCH_OWN_CLOCK_H

#include <mpi.h>
#include <stdio.h>

static double computed_s;

#define TIMED(call) (computed_s -= MPI_Wtime(), (call), computed_s += MPI_Wtime())

static inline void print_own_clock(void)
{
    printf("computed %f s\n", computed_s);
}

#endif
