/* The functions that the benchmarks of MPI calls use, as pointers straight into the MPI library. A
 * profiler may define PMPI_* too. */
#ifndef MPIPROF_BENCH_BARE_CALLS_H
#define MPIPROF_BENCH_BARE_CALLS_H

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define CALLED(X)                                                                                  \
    X(Comm_rank)                                                                                   \
    X(Test) X(Testany) X(Allreduce) X(Bcast) X(Irecv) X(Isend) X(Waitall) X(Send) X(Recv)

#define DECLARE_BARE(f) static __typeof__(PMPI_##f) *bare_##f;
CALLED(DECLARE_BARE)

static inline void find_bare_calls(void)
{
    void *library = dlopen("libmpi.so.40", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        library = dlopen("libmpich.so.12", RTLD_LAZY | RTLD_NOLOAD);
    if (!library) {
        fputs("neither Open MPI nor MPICH is loaded\n", stderr);
        exit(2);
    }
#define FIND_BARE(f) bare_##f = dlsym(library, "PMPI_" #f);
    CALLED(FIND_BARE)
}

#endif
