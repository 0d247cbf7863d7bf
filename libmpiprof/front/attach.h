/* Finds the MPI that the program has loaded, and the back end that was built for it. */
#ifndef MPIPROF_FRONT_ATTACH_H
#define MPIPROF_FRONT_ATTACH_H

#include "libmpiprof/binding.h"

/* Fills in what is still missing from `library`, given the address of the MPI's PMPI_Finalize or
 * NULL. Returns NULL, after one warning, if the program must run unprofiled. */
const struct mpi_backend *attach_backend(struct mpi_library *library, const void *finalize);

#endif
