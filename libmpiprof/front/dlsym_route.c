/* Gives our stub to a program that looks an MPI function up by name, as Julia and ctypes do, and
 * our hook to a Kokkos or NVTX that looks up another tool's. A look-up in a library is also the
 * first that we hear of it after dlopen(). */
#include "common/base/text.h"
#include "common/base/unwrapped.h"
#include "common/core/alternate_stack.h"
#include "common/core/control/control_thread.h"
#include "common/entry/label_hooks.h"
#include "libmpiprof/front/lookup.h"
#include "libmpiprof/front/opened_library.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

/* For dlsym.S, in two registers. */
struct dlsym_route {
    void *answer; /* NULL to ask the real function */
    void *real;
};
struct dlsym_route dlsym_route(void *library, const char *name, const void *caller);

struct request {
    void *library;
    const char *name;
    const void *caller;
    void *stub;
};

/* RTLD_DEFAULT includes the dependencies of a caller that was loaded privately. */
static void *real_answer(const struct request *request)
{
    void *address = libc_dlsym(request->library, request->name);
    if (address || request->library != RTLD_DEFAULT)
        return address;
    void *caller = lookup_library_of(request->caller);
    address = caller ? libc_dlsym(caller, request->name) : NULL;
    if (caller)
        dlclose(caller);
    return address;
}

static void choose_stub(void *argument)
{
    struct request *request = argument;
    if (request->library != RTLD_DEFAULT)
        opened_library_rebind(request->library);
    /* A PMPI_ name is asked for so as to bypass tools. */
    void *stub = request->name[0] != 'P' ? lookup_stub(request->name) : NULL;
    /* A serial stand-in has no PMPI_ names. Our stub would lead to a real MPI that is loaded later.
     */
    void *address = stub && lookup_anywhere("PMPI_Finalize") ? real_answer(request) : NULL;
    /* Not for a tool, or a layer that translates between ABIs, which looks for what is under it. */
    if (address && address == lookup_anywhere(request->name))
        request->stub = stub;
    dlerror();
}

static void start_monitor(void *unused)
{
    (void)unused;
    control_thread_start();
}

/* A sanitizer or an allocator asks for RTLD_NEXT before it has set itself up. */
__attribute__((no_sanitize("address", "thread", "undefined"))) struct dlsym_route
dlsym_route(void *library, const char *name, const void *caller)
{
    struct request request = {library, name, caller, NULL};
    bool may_be_mpi = library != RTLD_NEXT && (name[0] | ' ') == 'm' && (name[1] | ' ') == 'p' &&
                      (name[2] | ' ') == 'i';
    bool is_library = library != RTLD_NEXT && library != RTLD_DEFAULT;
    if (may_be_mpi || (is_library && opened_library_is_new(library)))
        alternate_stack_run(choose_stub, &request);
    if (is_library && !request.stub)
        request.stub = label_hook_before_tool(library, name);
    /* As by ctypes. Only the monitor can notice that such a call takes the sample signal. */
    if (is_library && text_has_word("signal sigaction", name, strlen(name)))
        alternate_stack_run(start_monitor, NULL);
    return (struct dlsym_route){request.stub, (void *)find_libc_dlsym()};
}
