#include "common/core/code/owner.h"

#include "common/base/system_library.h"
#include "common/base/text.h"

#include <string.h>

static bool starts_with_one_of(const char *name, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        if (strncmp(name, words, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

enum code_owner code_owner_of(const char *path)
{
    static const char plugin_folder[] = "/mpiprof/";
    const char *name = text_base_name(path);
    size_t folder_length = sizeof plugin_folder - 1;
    if ((size_t)(name - path) >= folder_length &&
        text_starts_with(name - folder_length, plugin_folder)) {
        if (starts_with_one_of(name, "mpi-openmpi.so mpi-mpich.so"))
            return OWNER_MPI_WRAPPERS;
        if (text_starts_with(name, "openmp.so"))
            return OWNER_RELAY;
    }
    if (text_starts_with(name, "libmpiprof-heap"))
        return OWNER_RELAY;
    if (starts_with_one_of(name, "libmpiprof libompprof"))
        return OWNER_PROFILER;
    if (starts_with_one_of(name, "libgomp. libgomp-"))
        return OWNER_LIBGOMP;
    if (starts_with_one_of(name, "libomp. libomp- libomp5. libiomp5."))
        return OWNER_OPENMP;
    return is_system_library(path) ? OWNER_SYSTEM : OWNER_PROGRAM;
}
