#include "common/core/code/owner.h"

#include "common/base/system_library.h"
#include "common/base/text.h"

enum code_owner code_owner_of(const char *path)
{
    static const char plugin_folder[] = "/mpiprof/";
    const char *name = text_base_name(path);
    size_t folder_length = sizeof plugin_folder - 1;
    if ((size_t)(name - path) >= folder_length &&
        text_starts_with(name - folder_length, plugin_folder)) {
        if (text_starts_with_any(name, "mpi-openmpi.so mpi-mpich.so mpi-standard.so"))
            return OWNER_MPI_WRAPPERS;
        if (text_starts_with(name, "openmp.so"))
            return OWNER_RELAY;
        if (text_starts_with_any(name, "kokkos.so nvtx.so"))
            return OWNER_PROFILER;
    }
    if (text_starts_with(name, "libmpiprof-heap"))
        return OWNER_RELAY;
    if (text_starts_with_any(name, "libmpiprof.so libompprof.so"))
        return OWNER_FRONT;
    if (text_starts_with_any(name, "libmpiprof libompprof"))
        return OWNER_PROFILER;
    if (text_starts_with_any(name, "libgomp. libgomp-"))
        return OWNER_LIBGOMP;
    if (text_starts_with_any(name, "libomp. libomp- libomp5. libiomp5."))
        return OWNER_OPENMP;
    return is_system_library(path) ? OWNER_SYSTEM : OWNER_PROGRAM;
}
