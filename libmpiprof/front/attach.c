#include "libmpiprof/front/attach.h"

#include "common/base/message.h"
#include "common/base/plugin.h"
#include "common/base/text.h"
#include "common/base/unwrapped.h"
#include "libmpiprof/front/lookup.h"

#include <dlfcn.h>

/* Skip the "P" for the MPI_ name. Arrays, as pointers would need relocating. */
static const char pmpi_names[FUNCTION_COUNT][40] = {
#define MPI_FUNCTION(name, counted_as, call_class) "PMPI_" #name,
#include "generated/mpi_functions.def"
#undef MPI_FUNCTION
};

static const struct {
    const char *marker; /* a symbol that only this family of MPIs has */
    const char *plugin;
} abis[] = {{"ompi_mpi_comm_world", "mpi-openmpi"}, {"MPIR_Dup_fn", "mpi-mpich"}};

static void *mpi_handle;

/* The program comes first: it may hold its own copy of a library's variable. */
static void *find_data(const char *name)
{
    void *address = libc_dlsym(RTLD_DEFAULT, name);
    return address ? address : lookup_next(name, mpi_handle);
}

/* False if the other tool takes MPI's start, and so would leave us nothing true to report. */
static bool can_share_with_earlier_tool(struct mpi_library *library)
{
    const void *tool = NULL;
    const char *first_name = NULL;
    int count = 0;
    bool takes_start = false;
    for (int function = 0; function < FUNCTION_COUNT; function++) {
        const void *earlier = lookup_earlier(pmpi_names[function] + 1);
        /* We still see the end of MPI, through PMPI_Finalize. */
        if (!earlier || function == FUNCTION_Finalize)
            continue;
        takes_start |= function == FUNCTION_Init || function == FUNCTION_Init_thread;
        if (count++ == 0) {
            tool = earlier;
            first_name = pmpi_names[function] + 1;
        }
    }
    if (count == 0)
        return true;

    char *hidden = library->hidden;
    text_append(hidden, sizeof library->hidden, "%.100s defines %s", lookup_file_of(tool),
                first_name);
    if (count > 1)
        text_append(hidden, sizeof library->hidden, " and %d more", count - 1);
    text_append(hidden, sizeof library->hidden, " ahead of mpiprof, which is hidden from %s",
                takes_start ? "MPI; the job runs unprofiled"
                            : "those calls; their time counts as useful work");
    message_for_job("%s. Both tools work if libmpiprof.so is loaded first.", hidden);
    return !takes_start;
}

/* MPI-5's standard ABI has handles and statuses of its own, whichever MPI is under it. 0 for a
 * library with any other ABI. */
static int standard_abi_version(void)
{
    int (*get_version)(int *, int *) = lookup_next("PMPI_Abi_get_version", mpi_handle);
    int major = -1, minor = -1;
    return get_version && get_version(&major, &minor) == 0 && major > 0 ? major : 0;
}

/* The marker must be in the very library that has the functions. One that translates from another
 * ABI has it among its dependencies. NULL if there is no back end for the ABI. */
static const char *plugin_for_abi(void)
{
    /* No tool defines this one, as some do PMPI_Finalize. */
    void *library = lookup_library_of(lookup_next("PMPI_Get_version", mpi_handle));
    for (size_t index = 0; library && index < COUNT_OF(abis); index++)
        if (lookup_library_of(libc_dlsym(library, abis[index].marker)) == library)
            return abis[index].plugin;
    return NULL;
}

static const struct mpi_backend *refuse(const char *file, const char *problem)
{
    message_for_job("there is no back end for %s (%s); the job runs unprofiled. Configure mpiprof "
                    "with the mpicc of a supported MPI.",
                    file, problem);
    return NULL;
}

static const struct mpi_backend *open_backend(const struct mpi_library *library, const char *file)
{
    int standard_version = standard_abi_version();
    if (standard_version > 1)
        return refuse(file, "it has a later version of the standard ABI than 1");
    const char *plugin = standard_version ? "mpi-standard" : plugin_for_abi(), *problem = NULL;
    if (!plugin)
        return refuse(file, "it is not of the Open MPI or the MPICH family");
    if (!plugin_is_installed(plugin))
        return refuse(file, "this installation was built without it");
    backend_open_function *open = plugin_load(plugin, MPI_BACKEND_SYMBOL, &problem);
    if (!open) {
        message_for_job("the back end for %s cannot be loaded (%s); the job runs unprofiled.", file,
                        problem);
        return NULL;
    }
    const struct mpi_backend *backend = open(library);
    return backend ? backend : refuse(file, "it lacks functions of MPI-3");
}

const struct mpi_backend *attach_backend(struct mpi_library *library, const void *finalize)
{
    mpi_handle = lookup_library_of(finalize);
    if (!mpi_handle) {
        message_for_job("this program's MPI has no profiling interface; the job runs unprofiled.");
        return NULL;
    }
    if (!can_share_with_earlier_tool(library))
        return NULL;

    library->find_data = find_data;
    for (int function = 0; function < FUNCTION_COUNT; function++) {
        library->pmpi[function] = lookup_next(pmpi_names[function], mpi_handle);
        library->next[function] = lookup_next(pmpi_names[function] + 1, mpi_handle);
    }
    return open_backend(library, lookup_file_of(finalize));
}
