#include "libmpiprof/backend/abi.h"

struct mpi_library mpi_library;

#if defined OPEN_MPI
struct open_mpi_variables open_mpi;
#endif

bool abi_open(const struct mpi_library *library)
{
    mpi_library = *library;
    bool complete = REAL(Ibarrier) && REAL(Type_size_x) && REAL(Comm_create_group);
#if defined OPEN_MPI
#define FIND_VARIABLE(name) complete &= (open_mpi.name = library->find_data(#name)) != NULL;
    OPEN_MPI_VARIABLES(FIND_VARIABLE)
#endif
    return complete;
}
