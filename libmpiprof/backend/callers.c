#include "libmpiprof/backend/callers.h"

#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/module.h"
#include "common/sources/python/sites.h"
#include "libmpiprof/backend/call_context.h"
#include "libmpiprof/backend/thread_data.h"

#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>

enum { MOST_MPI_MODULES = 8 };

/* The modules that hold the functions that we call: first the MPI's, then those of PMPI tools. */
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
    add_module_of(mpi_library.pmpi[FUNCTION_Finalize]);
    for (int function = 0; function < FUNCTION_COUNT; function++)
        if (mpi_library.next[function] != mpi_library.pmpi[function])
            add_module_of(mpi_library.next[function]);
}

/* Open MPI's are named mca_FRAMEWORK_NAME.so, and share code in libmca_common_NAME.so. */
static bool is_component(const char *file)
{
    return fnmatch("mca_*_*.so", file, 0) == 0 || text_starts_with(file, "libmca_common_");
}

static enum caller owner_of(uintptr_t address)
{
    uint32_t module = module_place_of(address).module;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_mpi_modules);
    for (int index = 0; module && index < MOST_MPI_MODULES; index++)
        if (mpi_modules[index] == module)
            return index == 0 ? CALLER_MPI : CALLER_TOOL;
    if (python_makes_mpi_calls(module_path(module), address))
        return CALLER_PYTHON;
    return is_component(text_base_name(module_path(module))) ? CALLER_COMPONENT : CALLER_PROGRAM;
}

struct look_up {
    struct thread *thread;
    uint64_t return_address;
    enum caller caller;
};

static void find_owner(void *argument)
{
    struct look_up *look_up = argument;
    look_up->caller = owner_of(look_up->return_address - 1);
    struct thread_data *data = look_up->thread ? thread_data_of(look_up->thread) : NULL;
    struct table_entry *entry = data ? table_claim(&data->callers, look_up->return_address) : NULL;
    if (entry)
        entry->value = (void *)(uintptr_t)look_up->caller;
}

static enum caller owner_at(struct thread *thread, const void *return_address)
{
    uint64_t key = (uintptr_t)return_address;
    const struct thread_data *data = thread ? SOURCE_DATA(thread, mpi) : NULL;
    const void *known = data ? table_find(&data->callers, key) : NULL;
    if (known)
        return (enum caller)(uintptr_t)known;
    struct look_up look_up = {.thread = thread, .return_address = key};
    alternate_stack_run(find_owner, &look_up);
    return look_up.caller;
}

/* A library of the program's may define an MPI function too. It acts as a tool only while it
 * serves one of the program's calls. */
enum caller caller_at(struct thread *thread, const void *return_address)
{
    enum caller caller = owner_at(thread, return_address);
    bool serves_a_call = call_context.frame && !call_context_is_in_binding();
    return caller == CALLER_TOOL && !serves_a_call ? CALLER_PROGRAM : caller;
}
