/* Stands in for the back end's abi.h, so that tree.c calls an MPI that it is linked with. Give it
 * to the compiler with -include. */
#ifndef MPIPROF_BACKEND_ABI_H
#define MPIPROF_BACKEND_ABI_H

#include <mpi.h>

#define REAL(name) PMPI_##name

#endif
