/* Starts the profiler as a program is loaded that is going to start MPI, so that what it does
 * before is seen. Shells and other programs that inherit the preload only come as far as this. */
#include "common/base/text.h"
#include "common/core/process.h"
#include "common/entry/imports.h"
#include "libmpiprof/front/lookup.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

static bool is_part_of_mpi(const struct link_map *module)
{
    return text_starts_with(text_base_name(module->l_name), "libmpi");
}

static bool has_mpi_library(void)
{
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next)
        if (is_part_of_mpi(module) &&
            !text_starts_with(text_base_name(module->l_name), "libmpiprof"))
            return true;
    return false;
}

static void look_for_init(const struct import *import, void *found)
{
    static const char inits[] = "MPI_Init MPI_Init_thread MPI_Session_init mpi_init_ mpi_init_f08_ "
                                "mpi_init_thread_ mpi_init_thread_f08_ mpi_session_init_ "
                                "mpi_session_init_f08_";
    if ((import->name[0] | ' ') == 'm' && text_has_word(inits, import->name, strlen(import->name)))
        *(bool *)found = true;
}

/* Many tools are linked with an MPI only through a library such as HDF5, and never start it. */
static bool can_call_init(void)
{
    bool found = false;
    for (const struct link_map *module = _r_debug.r_map; module && !found; module = module->l_next)
        if (!is_part_of_mpi(module))
            imports_visit(module, look_for_init, &found);
    return found;
}

__attribute__((constructor)) static void start_if_rank(void)
{
    int program_errno = errno;
    if (has_mpi_library() && can_call_init()) {
        /* An MPI that comes ahead of us would never be seen to start. */
        if (!lookup_earlier("PMPI_Finalize"))
            process_await_mpi(MPI_IS_LINKED);
        dlerror();
    } else if (text_starts_with_any(program_invocation_short_name, "python pypy julia")) {
        process_await_mpi(MPI_MAY_BE_LOADED);
    }
    errno = program_errno;
}
