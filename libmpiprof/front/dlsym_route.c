/* Gives our stub to a program that looks an MPI function up by name, as Julia and ctypes do. A
 * look-up in a library is also the first that we hear of it after dlopen(). */
#include "common/core/alternate_stack.h"
#include "common/entry/imports.h"
#include "libmpiprof/front/lookup.h"
#include "libmpiprof/front/opened_library.h"

#include <dlfcn.h>
#include <stddef.h>

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

/* For dlsym.S, in two registers. */
struct dlsym_route {
    void *answer; /* NULL to ask the real function */
    void *real;
};
struct dlsym_route dlsym_route(void *library, const char *name, const void *caller);

struct question {
    void *library;
    const char *name;
    const void *caller;
    void *stub;
};

/* RTLD_DEFAULT includes the dependencies of a caller that was loaded privately. */
static void *real_answer(const struct question *question)
{
    void *address = dlsym(question->library, question->name);
    if (address || question->library != RTLD_DEFAULT)
        return address;
    void *caller = lookup_library_of(question->caller);
    address = caller ? dlsym(caller, question->name) : NULL;
    if (caller)
        dlclose(caller);
    return address;
}

static void consider(void *asked)
{
    struct question *question = asked;
    if (question->library != RTLD_DEFAULT)
        opened_library_rebind(question->library);
    /* A twin is asked for so as to bypass tools. */
    void *stub = question->name[0] != 'P' ? lookup_stub(question->name) : NULL;
    /* A serial stand-in has no twins. Our stub would lead to a real MPI that is loaded later. */
    void *address = stub && lookup_anywhere("PMPI_Finalize") ? real_answer(question) : NULL;
    /* Not for a tool, or a layer that translates between ABIs, which looks for what is under it. */
    if (address && address == lookup_anywhere(question->name))
        question->stub = stub;
    dlerror();
}

/* A sanitizer or an allocator asks for RTLD_NEXT before it has set itself up. */
__attribute__((no_sanitize("address", "thread", "undefined"))) struct dlsym_route
dlsym_route(void *library, const char *name, const void *caller)
{
    static void *known;
    void *real = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (!real) {
        real = dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
        __atomic_store_n(&known, real, __ATOMIC_RELAXED);
    }
    struct question question = {library, name, caller, NULL};
    bool may_be_mpi = library != RTLD_NEXT && (name[0] | ' ') == 'm' && (name[1] | ' ') == 'p' &&
                      (name[2] | ' ') == 'i';
    bool is_library = library != RTLD_NEXT && library != RTLD_DEFAULT;
    if ((may_be_mpi || is_library) && !is_front_code(caller) &&
        (may_be_mpi || opened_library_is_new(library)))
        alternate_stack_run(consider, &question);
    return (struct dlsym_route){question.stub, real};
}
