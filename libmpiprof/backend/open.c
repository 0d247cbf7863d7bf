/* The back end's one exported function. */
#include "libmpiprof/backend/fortran.h"
#include "libmpiprof/backend/stopped.h"
#include "libmpiprof/backend/wrappers.h"

const struct mpi_backend *mpiprof_backend_open(const struct mpi_library *library)
{
    static const struct mpi_backend backend = {wrappers, wrap_fortran};
    if (!abi_open(library))
        return NULL;
    stopped_calls_expect();
    return &backend;
}
