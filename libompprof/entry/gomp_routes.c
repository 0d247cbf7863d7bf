/* Decides where each stand-in jumps: to a wrapper if the call was meant for libgomp, and otherwise
 * straight to whatever it was meant for.
 *
 * A function that the loader finds next after ours is the same for every caller, so its slot is
 * bound for good. But Python loads each extension privately, with a runtime that may be its own
 * copy, and those calls are routed one by one, by the module that makes them.
 *
 * There is no lock: threads that race work out the same answer. */
#include "common/base/message.h"
#include "common/base/plugin.h"
#include "common/entry/loader_work.h"
#include "libompprof/code/range.h"
#include "libompprof/entry/gomp_library.h"
#include "libompprof/plugin.h"

#include "common/base/unwrapped.h"
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* The resolver of gomp_stubs.S; see jump_table.h. */
void *gomp_route(enum gomp_entry entry, void *_Atomic *table, const void *return_address,
                 const void *first_argument);

static void *_Atomic *_Atomic gomp_targets;

#define NAME(name, shape, words) #name,
static const char *const entry_names[GOMP_ENTRY_COUNT] = {GOMP_ENTRIES(NAME)};

struct route {
    struct code_range callers;
    uint64_t unloads; /* of modules so far; after another, the range may hold a different one */
    void *targets[GOMP_ENTRY_COUNT];
    struct route *next;
};
static struct route *_Atomic routes;

/* For callers that have no runtime of their own, and came here by a tail call. */
static void *_Atomic latest_private_runtime;

static void *const *wrappers_for(void *library, const struct gomp_functions *functions)
{
    static atomic_bool warned;
    if (!library_is_libgomp(library))
        return NULL;
    const char *problem = NULL;
    wrap_gomp_function *wrap = plugin_load(OPENMP_PLUGIN, OPENMP_WRAP_GOMP_SYMBOL, &problem);
    if (!wrap && !atomic_exchange(&warned, true))
        message_for_job("OpenMP is not measured, as its plug-in cannot be loaded (%s).", problem);
    return wrap ? wrap(functions) : NULL;
}

/* Replaces those of the targets that are a libgomp's with their wrappers. */
static void wrap_targets(void *library, void *targets[GOMP_ENTRY_COUNT])
{
    if (!library)
        return;
    struct gomp_functions functions = {
        .get_num_threads = libc_dlsym(library, "omp_get_num_threads"),
        .get_thread_num = libc_dlsym(library, "omp_get_thread_num"),
        .get_num_devices = libc_dlsym(library, "omp_get_num_devices")};
    for (int entry = 0; entry < GOMP_ENTRY_COUNT; entry++)
        functions.entries[entry] = libc_dlsym(library, entry_names[entry]);
    void *const *wrappers = wrappers_for(library, &functions);
    for (int entry = 0; wrappers && entry < GOMP_ENTRY_COUNT; entry++)
        if (targets[entry] && targets[entry] == functions.entries[entry])
            targets[entry] = wrappers[entry];
}

/* Returns whether `wanted` is now bound. */
static bool bind_global_targets(enum gomp_entry wanted)
{
    void *targets[GOMP_ENTRY_COUNT];
    for (int entry = 0; entry < GOMP_ENTRY_COUNT; entry++)
        targets[entry] = libc_dlsym(RTLD_NEXT, entry_names[entry]);
    if (!targets[wanted])
        return false;
    wrap_targets(library_holding(targets[ENTRY_GOMP_parallel]), targets);
    for (int entry = 0; entry < GOMP_ENTRY_COUNT; entry++)
        if (targets[entry])
            gomp_targets[entry] = targets[entry];
    return true;
}

static void add_route(const struct route *model, const void *caller)
{
    struct route *route = malloc(sizeof *route);
    if (!route)
        return;
    *route = *model;
    route->callers = range_around(caller);
    route->next = routes;
    while (!atomic_compare_exchange_weak(&routes, &route->next, route))
        ;
}

static void *route_privately(enum gomp_entry wanted, const void *caller, void *runtime)
{
    struct route route = {.unloads = library_unloads()};
    for (int entry = 0; entry < GOMP_ENTRY_COUNT; entry++)
        route.targets[entry] = libc_dlsym(runtime, entry_names[entry]);
    const void *runtime_code = route.targets[ENTRY_GOMP_parallel];
    wrap_targets(runtime, route.targets);
    /* A body that ends in a tail call seems to call from the runtime, or from the wrappers. */
    if (atomic_exchange(&latest_private_runtime, runtime) != runtime) {
        add_route(&route, runtime_code);
        add_route(&route, route.targets[ENTRY_GOMP_parallel]);
    }
    add_route(&route, caller);
    return route.targets[wanted];
}

static void *find_target(enum gomp_entry entry, const void *caller, void *module)
{
    if (!routes && bind_global_targets(entry))
        return gomp_targets[entry];
    void *runtime = library_holding(libc_dlsym(RTLD_NEXT, entry_names[entry]));
    if (!runtime)
        runtime = library_runtime_of(module);
    if (!runtime)
        runtime = latest_private_runtime;
    /* The gold linker takes our stand-ins for libgomp's own, and may then drop that library. */
    if (!runtime && dlopen("libgomp.so.1", RTLD_LAZY | RTLD_GLOBAL) && bind_global_targets(entry))
        return gomp_targets[entry];
    return runtime ? route_privately(entry, caller, runtime) : NULL;
}

struct call {
    enum gomp_entry entry;
    const void *caller;
    void *target;
};

static void route_first_call(void *first)
{
    struct call *call = first;
    void *module = library_holding(call->caller);
    call->target = find_target(call->entry, call->caller, module);
    /* The program must still be able to unload it. */
    if (module)
        dlclose(module);
    if (call->target)
        return;
    /* As the loader would have done. */
    message_print("the program calls %s, which no library that it loads defines, so it cannot go "
                  "on. Link it again, with -fopenmp.",
                  entry_names[call->entry]);
    _exit(127);
}

void *gomp_route(enum gomp_entry entry, void *_Atomic *table, const void *return_address,
                 const void *first_argument)
{
    /* A region's body names its module even when the region was started by a tail call. */
    bool has_body = entry <= ENTRY_GOMP_teams_reg && entry != ENTRY_GOMP_parallel_end;
    const void *caller = has_body ? first_argument : return_address;
    const struct route *route = routes;
    while (route && !(range_holds(route->callers, caller) && route->targets[entry]))
        route = route->next;
    /* Checking takes the loader's lock, so it is left to regions. A new route hides the old. */
    if (route && (!has_body || route->unloads == library_unloads()))
        return route->targets[entry];

    gomp_targets = table;
    struct call call = {.entry = entry, .caller = caller};
    loader_work_run(route_first_call, &call);
    return call.target;
}
