/* Passes PMIx's puts and fences on, after showing them to the back end. Open MPI 4 loads and starts
 * PMIx inside MPI_Init, so these are the only moments at which a key can join the MPI's own. */
#include "common/sources/mpi/source.h"
#include "libmpiprof/front/lookup.h"

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

enum { PMIX_ERR_NOT_SUPPORTED = -47 };

/* A process may hold several copies of PMIx, each loaded privately by its user. */
static void *prepare(struct pmix_call call, const void *caller, const char *name, const void *ours)
{
    int program_errno = errno;
    void *library = lookup_library_of(caller);
    void *next = lookup_next(name, library);
    if (library)
        dlclose(library);
    if (!next || next == ours)
        next = lookup_anywhere(name);
    call.function = next;
    void (*observe)(const struct pmix_call *) = pmix_observer;
    if (next && observe)
        observe(&call);
    errno = program_errno;
    return next;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the lists are bracketed already
#define INTERCEPT(prefix, name, parameters, arguments, key, scope)                                 \
    EXPORTED int prefix##name parameters;                                                          \
    int prefix##name parameters                                                                    \
    {                                                                                              \
        int(*next) parameters = prepare((struct pmix_call){NULL, #prefix, key, scope},             \
                                        __builtin_return_address(0), #prefix #name, prefix##name); \
        return next ? next arguments : PMIX_ERR_NOT_SUPPORTED;                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define INTERCEPT_ALL(prefix)                                                                      \
    INTERCEPT(prefix, PMIx_Put, (uint8_t scope, const char *key, void *value),                     \
              (scope, key, value), key, scope)                                                     \
    INTERCEPT(prefix, PMIx_Fence, (void *ranks, size_t rank_count, void *info, size_t info_count), \
              (ranks, rank_count, info, info_count), NULL, 0)                                      \
    INTERCEPT(prefix, PMIx_Fence_nb,                                                               \
              (void *ranks, size_t rank_count, void *info, size_t info_count, void *callback,      \
               void *context),                                                                     \
              (ranks, rank_count, info, info_count, callback, context), NULL, 0)

INTERCEPT_ALL()

/* The copy that Open MPI 4.0 builds into itself by default. */
INTERCEPT_ALL(OPAL_MCA_PMIX3X_)
