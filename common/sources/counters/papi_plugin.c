#include "common/base/text.h"
#include "common/base/unwrapped.h"
#include "common/sources/counters/papi.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <papi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Loads a new instance of PAPI. An instance runs one event set for each thread and component, so
 * sharing one would break a program that uses PAPI itself. */

static bool find_in_program(const char *symbol, Dl_info *info)
{
    void *address = libc_dlsym(dlopen(NULL, RTLD_LAZY), symbol);
    return address && dladdr(address, info);
}

static bool program_has_papi(void)
{
    return find_in_program("PAPI_library_init", &(Dl_info){0});
}

static bool allocator_is_libcs(void)
{
    Dl_info info;
    return find_in_program("malloc_usable_size", &info) &&
           text_starts_with(text_base_name(info.dli_fname), "libc.so");
}

/* The library that this plug-in was linked with, whatever else defines its symbols. */
static const char *library_path(void)
{
    Dl_info info;
    void *own = dladdr((void *)library_path, &info) ? dlopen(info.dli_fname, RTLD_LAZY) : NULL;
    void *function = own ? libc_dlsym(own, "PAPI_library_init") : NULL;
    return function && dladdr(function, &info) ? info.dli_fname : "";
}

/* Keeps a linker with --as-needed from dropping the library. */
__attribute__((used)) static __typeof__(PAPI_library_init) *const needed = PAPI_library_init;

/* The copy's name makes samples in it count as the profiler's: see code_owner_of(). */
static int copy_to_memory(const char *path)
{
    int original = open(path, O_RDONLY | O_CLOEXEC);
    if (original < 0)
        return -1;
    int copy = memfd_create("/libmpiprof-papi", MFD_CLOEXEC);
    ssize_t sent = copy < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(copy, original, NULL, 1 << 30);
    close(original);
    if (sent < 0 && copy >= 0)
        close(copy);
    return sent < 0 ? -1 : copy;
}

/* A handle for dlsym(), or NULL with a problem. */
static void *papi_copy_load(const char **problem)
{
    /* Bound to its own symbols first, the copy also takes libc's free(), not the program's. */
    bool binds_deeply = program_has_papi();
    if (binds_deeply && !allocator_is_libcs()) {
        *problem = "the program has both PAPI and an allocator of its own";
        return NULL;
    }
    int copy = copy_to_memory(library_path());
    if (copy < 0) {
        *problem = strerror(errno);
        return NULL;
    }
    /* The loader remembers a library by its path, so this one must be like no other. */
    static int copies;
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "/proc/self/task/%d/fd/", (int)syscall(SYS_gettid));
    for (int earlier = copies++; earlier > 0; earlier--)
        text_append(path, sizeof path, "./");
    text_append(path, sizeof path, "%d", copy);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | (binds_deeply ? RTLD_DEEPBIND : 0));
    *problem = dlerror();
    close(copy);
    return library;
}

// clang-format off
#define FUNCTIONS(X)                                                                               \
    X(library_init) X(thread_init) X(unregister_thread) X(strerror) X(num_components)              \
    X(get_component_info) X(get_event_component) X(event_name_to_code) X(event_code_to_name)       \
    X(enum_cmp_event) X(create_eventset) X(assign_eventset_component) X(set_multiplex) X(attach)   \
    X(add_event) X(start) X(read) X(stop) X(cleanup_eventset) X(destroy_eventset)
// clang-format on

enum { PROCESSOR_COMPONENT = 0 };

static struct instance {
#define DECLARE(name) __typeof__(PAPI_##name) *name; // NOLINT(bugprone-macro-parentheses)
    FUNCTIONS(DECLARE)
} papi;

/* Listing PAPI 7.0's native events spoils those that were found before, so a second one lists. */
static struct instance lister;

static const char *load(struct instance *instance)
{
    const char *problem;
    void *library = papi_copy_load(&problem);
    if (!library)
        return problem;
#define FIND(name) instance->name = (__typeof__(instance->name))libc_dlsym(library, "PAPI_" #name);
    FUNCTIONS(FIND)
    int result = instance->library_init(PAPI_VER_CURRENT);
    if (result == PAPI_VER_CURRENT)
        result = instance->thread_init(pthread_self);
    if (result == PAPI_OK)
        return NULL;
    return result > 0 ? "its version is not the one that mpiprof was built with"
                      : instance->strerror(result);
}

static const char *start(void)
{
    return load(&papi);
}

static bool component_is(int component, const char *name)
{
    const PAPI_component_info_t *info = papi.get_component_info(component);
    return info && strcmp(info->name, name) == 0;
}

static bool find(const char *name, struct papi_event *event)
{
    if (papi.event_name_to_code(name, &event->code) != PAPI_OK)
        return false;
    event->component = papi.get_event_component(event->code);
    event->is_per_thread = component_is(event->component, "perf_event");
    event->may_not_exist = component_is(event->component, "sde");
    return true;
}

static void list_native(int component, void (*take)(const char *, void *), void *context)
{
    char name[PAPI_HUGE_STR_LEN];
    int code = PAPI_NATIVE_MASK;
    for (int step = PAPI_ENUM_FIRST; lister.enum_cmp_event(&code, step, component) == PAPI_OK;
         step = PAPI_ENUM_EVENTS)
        if (lister.event_code_to_name(code, name) == PAPI_OK)
            take(name, context);
}

static void list_names(void (*take)(const char *name, void *context), void *context)
{
    static bool can_list;
    can_list = can_list || !load(&lister);
    if (!can_list)
        return;
    /* PAPI enumerates no presets on a machine where it cannot count them. */
    char name[PAPI_HUGE_STR_LEN];
    for (int index = 0; index < PAPI_MAX_PRESET_EVENTS; index++)
        if (lister.event_code_to_name(PAPI_PRESET_MASK | index, name) == PAPI_OK)
            take(name, context);
    for (int component = 0; component < lister.num_components(); component++)
        if (!lister.get_component_info(component)->disabled)
            list_native(component, take, context);
}

static const char *processor_problem(void)
{
    static char problem[192];
    const PAPI_component_info_t *info = papi.get_component_info(PROCESSOR_COMPONENT);
    if (!info || !info->disabled)
        return NULL;
    snprintf(problem, sizeof problem, "PAPI cannot count this processor's events (%.120s)",
             info->disabled_reason);
    return problem;
}

static const char *explain(int result, int component)
{
    if (component == PROCESSOR_COMPONENT && processor_problem())
        return processor_problem();
    const PAPI_component_info_t *info = papi.get_component_info(component);
    if (info && info->disabled && info->disabled_reason[0])
        return info->disabled_reason;
    return result == PAPI_ENOEVNT ? "this machine has no such counter" : papi.strerror(result);
}

static void discard(struct papi_set *set)
{
    papi.stop(set->handle, NULL);
    papi.cleanup_eventset(set->handle);
    papi.destroy_eventset(&set->handle);
}

static struct papi_set build_set(pid_t thread, const struct papi_event *events, uint32_t counters,
                                 bool multiplexes, const char **problems)
{
    const struct papi_event *first = &events[__builtin_ctz(counters)];
    struct papi_set set = {.handle = PAPI_NULL};
    int created = papi.create_eventset(&set.handle);
    if (created == PAPI_OK)
        created = papi.assign_eventset_component(set.handle, first->component);
    if (created == PAPI_OK && first->is_per_thread) {
        /* PAPI's own multiplexing would take the program's SIGPROF. */
        set.is_multiplexed = multiplexes &&
                             papi.get_component_info(first->component)->kernel_multiplex &&
                             papi.set_multiplex(set.handle) == PAPI_OK;
        /* Attached, it is read through the kernel, which other threads can do too. This fails on a
         * machine with no hardware counters, where there is no other way to read. */
        int attached =
            papi.attach(set.handle, (unsigned long)(thread ? thread : syscall(SYS_gettid)));
        created = thread ? attached : PAPI_OK;
    }
    for (size_t number = 0; number < MOST_COUNTERS; number++) {
        if (!mask_has(counters, number))
            continue;
        int added = created == PAPI_OK ? papi.add_event(set.handle, events[number].code) : created;
        problems[number] = added == PAPI_OK ? NULL : explain(added, first->component);
        set.counters |= (uint32_t)(added == PAPI_OK) << number;
    }
    int started = set.counters ? papi.start(set.handle) : PAPI_OK;
    for (size_t number = 0; started != PAPI_OK && number < MOST_COUNTERS; number++)
        if (mask_has(set.counters, number))
            problems[number] = explain(started, first->component);
    set.counters = started == PAPI_OK ? set.counters : 0;
    return set;
}

static void open_sets(struct papi_sets *all, pid_t thread, const struct papi_event *events,
                      uint32_t counters, const char **problems)
{
    while (counters) {
        int component = events[__builtin_ctz(counters)].component;
        uint32_t alike = 0;
        for (size_t number = 0; number < MOST_COUNTERS; number++)
            alike |= (uint32_t)(events[number].component == component) << number & counters;
        counters &= ~alike;
        /* A set that is not multiplexed keeps its hardware from the program's own sets. */
        struct papi_set set = build_set(thread, events, alike, program_has_papi(), problems);
        if (set.counters != alike && !set.is_multiplexed) {
            discard(&set);
            set = build_set(thread, events, alike, true, problems);
        }
        if (set.counters)
            all->sets[all->set_count++] = set;
        else
            discard(&set);
    }
}

static bool read_set(const struct papi_set *set, int64_t totals[MOST_COUNTERS])
{
    long long values[MOST_COUNTERS], *next = values;
    if (papi.read(set->handle, values) != PAPI_OK)
        return false;
    for (size_t number = 0; number < MOST_COUNTERS; number++)
        if (mask_has(set->counters, number))
            totals[number] = *next++;
    return true;
}

static void close_sets(struct papi_sets *all)
{
    while (all->set_count)
        discard(&all->sets[--all->set_count]);
}

static void leave_thread(void)
{
    papi.unregister_thread();
}

EXPORTED const struct papi_plugin mpiprof_papi = {
    start, find, list_names, processor_problem, open_sets, read_set, close_sets, leave_thread};
