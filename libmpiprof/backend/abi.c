#include "libmpiprof/backend/abi.h"

#include <dlfcn.h>
#include <stddef.h>

struct mpi_library mpi_library;

#if defined OPEN_MPI
struct open_mpi_variables open_mpi;
#elif defined STANDARD_ABI
struct implementation implementation;

/* A library that only translates to MPICH has that among its dependencies, and other handles. */
static bool is_in_mpi_library(const void *address)
{
    Dl_info own, other;
    return address && dladdr(address, &other) && dladdr((void *)REAL(Ibarrier), &own) &&
           own.dli_fbase == other.dli_fbase;
}
#endif

bool abi_open(const struct mpi_library *library)
{
    mpi_library = *library;
    bool complete = REAL(Ibarrier) && REAL(Type_size_x) && REAL(Comm_create_group);
#if defined OPEN_MPI
#define FIND_VARIABLE(name) complete &= (open_mpi.name = library->find_data(#name)) != NULL;
    OPEN_MPI_VARIABLES(FIND_VARIABLE)
#elif defined STANDARD_ABI
    /* What a partial layer lacks is found in the MPI under it, which takes other handles. */
    complete &= REAL(Get_count_c) && is_in_mpi_library(library->pmpi[FUNCTION_Get_version]);
    implementation.is_mpich = is_in_mpi_library(library->find_data("MPIR_Err_create_code"));
    implementation.empty_request = library->find_data("ompi_request_empty");
#endif
    return complete;
}
