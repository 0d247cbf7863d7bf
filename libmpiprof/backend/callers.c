#include "libmpiprof/backend/callers.h"

#include "common/base/text.h"
#include "common/runtime/module.h"
#include "libmpiprof/backend/abi.h"

#include <pthread.h>

enum { MOST_MPI_MODULES = 8 };

/* Those that hold the functions that we call. */
static uint32_t mpi_modules[MOST_MPI_MODULES];

static void add_module_of(const void *function)
{
    uint32_t module = module_place_of((uintptr_t)function).module;
    for (int index = 0; index < MOST_MPI_MODULES && mpi_modules[index] != module; index++)
        if (!mpi_modules[index]) {
            mpi_modules[index] = module;
            return;
        }
}

static void find_mpi_modules(void)
{
    add_module_of(mpi_library.twins[FUNCTION_Finalize]);
    for (int function = 0; function < FUNCTION_COUNT; function++)
        if (mpi_library.next[function] != mpi_library.twins[function])
            add_module_of(mpi_library.next[function]);
}

static bool is_part_of_mpi(uint32_t module)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_mpi_modules);
    for (int index = 0; index < MOST_MPI_MODULES; index++)
        if (mpi_modules[index] == module)
            return true;
    const char *file = text_base_name(module_path(module));
    return text_starts_with(file, "mca_") || text_starts_with(file, "libmca_");
}

bool caller_is_mpi(struct thread *thread, const void *return_address)
{
    static char yes, no;
    uint64_t key = (uintptr_t)return_address;
    const void *known = thread ? table_find(&thread->mpi_callers, key) : NULL;
    if (known)
        return known == &yes;

    uint32_t module = module_place_of(key - 1).module;
    bool is_mpi = module && is_part_of_mpi(module);
    struct table_entry *entry = thread ? table_claim(&thread->mpi_callers, key) : NULL;
    if (entry)
        entry->value = is_mpi ? &yes : &no;
    return is_mpi;
}
