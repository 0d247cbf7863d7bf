/* Kokkos, NVTX and Python each read a variable to find what to load. They get our answer from this
 * getenv(), which both front libraries export. The environment itself stays as it was given: so no
 * child inherits the answer, and no thread sees a change. */
#include "common/base/plugin.h"
#include "common/base/unwrapped.h"
#include "common/entry/callers_scope.h"
#include "common/entry/label_hooks.h"
#include "common/entry/loader_work.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Lets a script import our module. The interpreter asks once, as it starts. */
static void answer_python(void *argument)
{
    static char *_Atomic lasting; /* so that a leak checker finds it */
    struct variable_request *request = argument;
    const void *interpreter = callers_scope_find(request->caller, "Py_InitializeFromConfig");
    char folder[PATH_MAX], *list;
    if (!interpreter || callers_module(interpreter) != callers_module(request->caller) ||
        !plugin_path("mpiprof/site-packages", folder, sizeof folder) || strchr(folder, ':'))
        return;
    const char *given = request->value ? request->value : "";
    if (asprintf(&list, "%s%s%s", given, given[0] ? ":" : "", folder) < 0)
        return;
    lasting = list;
    request->value = lasting;
}

static const struct {
    char name[24];
    void (*answer)(void *request);
} variables[] = {
    {"KOKKOS_PROFILE_LIBRARY", label_hooks_answer_older_kokkos},
    {"KOKKOS_TOOLS_LIBS", label_hooks_answer_kokkos},
    {"NVTX_INJECTION64_PATH", label_hooks_answer_nvtx},
    {"PYTHONPATH", answer_python},
};

static __typeof__(getenv) *_Atomic next_getenv;

__attribute__((constructor)) static void find_next_getenv(void)
{
    next_getenv = (__typeof__(getenv) *)libc_dlsym(RTLD_NEXT, "getenv");
}

/* An allocator may ask before our constructor has run, when dlsym() would call it back. */
static char *search_environment(const char *name)
{
    size_t length = strlen(name);
    for (char *const *entry = environ; length && entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

EXPORTED char *getenv(const char *name) // NOLINT(readability-inconsistent-declaration-*)
{
    struct variable_request request = {__builtin_return_address(0),
                                       next_getenv ? next_getenv(name) : search_environment(name)};
    for (size_t index = 0; index < COUNT_OF(variables); index++)
        if (name[0] == variables[index].name[0] && strcmp(name, variables[index].name) == 0)
            loader_work_run(variables[index].answer, &request);
    return request.value;
}
