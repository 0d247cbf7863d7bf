/* Starts the profiler as a program with parallel regions is loaded, since it most likely reads its
 * input before the first of them. A tool that has OpenMP only in a library is left alone. */
#include "common/base/text.h"
#include "common/core/process.h"
#include "common/entry/imports.h"

#include <errno.h>

static void look_for_region(const struct import *import, void *found)
{
    *(bool *)found |= text_starts_with_any(import->name, "GOMP_parallel __kmpc_fork_");
}

static bool has_runtime(void)
{
    const char *name;
    for (int number = 0; (name = imports_needed_library(_r_debug.r_map, number)); number++)
        if (text_starts_with_any(name, "libgomp libomp. libomp- libomp5. libiomp5."))
            return true;
    return false;
}

__attribute__((constructor)) static void start_if_parallel(void)
{
    int program_errno = errno;
    bool has_region = false;
    if (has_runtime())
        imports_visit(_r_debug.r_map, look_for_region, &has_region);
    if (has_region)
        process_await_openmp();
    errno = program_errno;
}
