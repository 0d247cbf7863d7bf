#include "common/entry/label_hooks.h"

#include "common/base/plugin.h"
#include "common/base/text.h"
#include "common/base/unwrapped.h"
#include "common/core/code/owner.h"
#include "common/core/code/references.h"
#include "common/entry/callers_scope.h"
#include "common/entry/imports.h"
#include "common/entry/loader_work.h"
#include "common/sources/labels/kokkos.h"
#include "common/sources/labels/labels.h"
#include "common/sources/labels/nvtx.h"
#include "common/sources/labels/type_names.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define KOKKOS_TOOLS(name) "_ZN6Kokkos5Tools" name
#define HAS_TOOL KOKKOS_TOOLS("20profileLibraryLoadedEv")
#define SET_CALLBACKS KOKKOS_TOOLS("12Experimental13set_callbacksE25Kokkos_Profiling_EventSet")
/* Before it had this, in 3.4, Kokkos fenced for every tool. */
#define FENCE_ON_REQUEST KOKKOS_TOOLS("12Experimental4Impl18tool_invoked_fenceEj")

static bool is_unset(const struct variable_request *request)
{
    return !request->value || !request->value[0];
}

/* The answer must last, and threads may ask at once. */
static void answer_with_plugin(struct variable_request *request, const char *relative,
                               char *_Atomic *lasting)
{
    char path[PATH_MAX];
    if (!*lasting && plugin_path(relative, path, sizeof path) && access(path, R_OK) == 0)
        *lasting = strdup(path);
    if (*lasting)
        request->value = *lasting;
}

static bool can_set_callbacks(const void *caller)
{
    return callers_scope_find(caller, FENCE_ON_REQUEST) &&
           callers_scope_find(caller, SET_CALLBACKS) && callers_scope_find(caller, HAS_TOOL);
}

/* Naming a library would drop the hooks that the program has set itself, and before 3.7 it is an
 * error if an argument names another. A library that the user names replaces these hooks. */
void label_hooks_answer_older_kokkos(void *argument)
{
    const void *caller = ((struct variable_request *)argument)->caller;
    if (!labels_are_wanted())
        return;
    type_names_use((type_demangler *)callers_scope_find(caller, "__cxa_demangle"));
    if (can_set_callbacks(caller) && !((bool (*)(void))callers_scope_find(caller, HAS_TOOL))())
        kokkos_set_hooks(callers_scope_find(caller, SET_CALLBACKS));
}

static void look_for_dlopen(const struct import *import, void *found)
{
    *(bool *)found |= strcmp(import->name, "dlopen") == 0;
}

/* A Kokkos that was built without this would warn of the variable. */
static bool can_load_libraries(const void *caller)
{
    const struct link_map *module = callers_module(caller);
    bool found = false;
    if (module)
        imports_visit(module, look_for_dlopen, &found);
    return found;
}

/* For a Kokkos that is linked statically. It aborts if its two variables differ. */
void label_hooks_answer_kokkos(void *argument)
{
    static char *_Atomic path;
    struct variable_request *request = argument;
    if (is_unset(request) && labels_are_wanted() &&
        caller_refers_to(request->caller, "KOKKOS_TOOLS_ARGS") &&
        !getenv("KOKKOS_PROFILE_LIBRARY") && !can_set_callbacks(request->caller) &&
        can_load_libraries(request->caller))
        answer_with_plugin(request, "mpiprof/kokkos.so", &path);
}

/* NVTX is compiled into its callers. Its extensions look for a tool anew, and if they find none
 * they say that every domain is off. A library that we name would hide a tool that is linked in. */
void label_hooks_answer_nvtx(void *argument)
{
    static char *_Atomic path;
    struct variable_request *request = argument;
    if (!is_unset(request) || !labels_are_wanted() ||
        !(caller_refers_to(request->caller, NVTX_ENTRY) ||
          caller_refers_to(request->caller, "InitializeInjectionNvtxExtension")))
        return;
    nvtx_entry *const *linked_in = callers_scope_find(request->caller, NVTX_ENTRY "_fnptr");
    if (!linked_in || !*linked_in)
        answer_with_plugin(request, "mpiprof/nvtx.so", &path);
}

struct hook_request {
    struct link_map *library; /* glibc's handles are its link maps */
    const char *name;
    void *hook;
};

static void stand_before_tool(void *argument)
{
    struct hook_request *request = argument;
    if (!labels_are_wanted() || code_owner_of(request->library->l_name) == OWNER_PROFILER)
        return;
    if (strcmp(request->name, NVTX_ENTRY) != 0) {
        request->hook = kokkos_hook_before(request->library, request->name);
        return;
    }
    nvtx_entry *entry = (nvtx_entry *)libc_dlsym(request->library, NVTX_ENTRY);
    request->hook = entry ? (void *)nvtx_entry_before(entry) : NULL;
}

/* A sanitizer that is setting itself up may be the caller. */
__attribute__((no_sanitize("address", "thread", "undefined"))) void *
label_hook_before_tool(void *library, const char *name)
{
    if (name[0] != 'k' && name[0] != 'I')
        return NULL;
    struct hook_request request = {library, name, NULL};
    if (text_starts_with(name, "kokkosp_") || strcmp(name, NVTX_ENTRY) == 0)
        loader_work_run(stand_before_tool, &request);
    return request.hook;
}
