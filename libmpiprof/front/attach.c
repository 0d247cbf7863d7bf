#include "libmpiprof/front/attach.h"

#include "common/base/message.h"
#include "common/base/plugin.h"
#include "common/base/text.h"
#include "libmpiprof/front/lookup.h"

#include <dlfcn.h>

/* Without the "P", a twin's name is the function's. Arrays, as pointers would need relocating. */
static const char twin_names[FUNCTION_COUNT][40] = {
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
    void *address = dlsym(RTLD_DEFAULT, name);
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
        const void *earlier = lookup_earlier(twin_names[function] + 1);
        /* We still see the end of MPI, through its twin. */
        if (!earlier || function == FUNCTION_Finalize)
            continue;
        takes_start |= function == FUNCTION_Init || function == FUNCTION_Init_thread;
        if (count++ == 0) {
            tool = earlier;
            first_name = twin_names[function] + 1;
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

static const struct mpi_backend *open_backend(const struct mpi_library *library,
                                              const char **problem)
{
    *problem = "it is not of the Open MPI or the MPICH family";
    for (size_t index = 0; index < COUNT_OF(abis); index++) {
        if (!dlsym(mpi_handle, abis[index].marker))
            continue;
        *problem = "it lacks functions of MPI-3";
        backend_open_function *open = plugin_load(abis[index].plugin, MPI_BACKEND_SYMBOL, problem);
        return open ? open(library) : NULL;
    }
    return NULL;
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
        library->twins[function] = lookup_next(twin_names[function], mpi_handle);
        library->next[function] = lookup_next(twin_names[function] + 1, mpi_handle);
    }
    const char *file = lookup_file_of(finalize);
    const char *problem;
    const struct mpi_backend *backend = open_backend(library, &problem);
    if (!backend)
        message_for_job("there is no back end for %s (%s); the job runs unprofiled. Configure "
                        "mpiprof with the mpicc of a supported MPI.",
                        file, problem);
    dlerror();
    return backend;
}

/* With the MPI ahead of us, no call will ever arrive to say this. */
__attribute__((constructor)) static void check_link_order(void)
{
    const void *earlier = lookup_earlier(twin_names[FUNCTION_Finalize]);
    if (earlier)
        message_for_job("%s is loaded ahead of mpiprof, which is hidden from MPI; the job runs "
                        "unprofiled. Put libmpiprof.so first, on the link line or in LD_PRELOAD.",
                        lookup_file_of(earlier));
}
