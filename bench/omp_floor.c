/* The least that following the constructs of omp_construct_cost.c can cost: a tool that is told of
 * the events which mpiprof needs, and does nothing. With -DREADS_CLOCK it reads the clock at each.
 * Built by clang it is an OMPT tool, and by GCC it wraps libgomp's functions. Preload it. */
#include "read_clock.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

static inline void event(void)
{
#ifdef READS_CLOCK
    READ_CLOCK();
#endif
    __asm__ volatile(""); /* keeps a wrapper's call from becoming a jump */
}

#ifdef __clang__
#include <omp-tools.h>

static void on_event(void)
{
    event();
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint)
{
    if (endpoint == ompt_scope_begin)
        event();
}

/* The end of a region's closing barrier has no region, and is not needed. */
static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel)
{
    (void)kind;
    if (endpoint == ompt_scope_begin || parallel)
        event();
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    static const ompt_callbacks_t events[] = {
        ompt_callback_parallel_begin, ompt_callback_parallel_end,   ompt_callback_mutex_acquire,
        ompt_callback_mutex_acquired, ompt_callback_mutex_released, ompt_callback_task_create,
        ompt_callback_task_schedule};
    ompt_set_callback_t set_callback = (ompt_set_callback_t)lookup("ompt_set_callback");
    for (size_t index = 0; index < sizeof events / sizeof *events; index++)
        set_callback(events[index], on_event);
    set_callback(ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task);
    set_callback(ompt_callback_sync_region_wait, (ompt_callback_t)on_wait);
    return true;
}

static void finalize(ompt_data_t *data)
{
    (void)data;
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static ompt_start_tool_result_t tool = {.initialize = initialize, .finalize = finalize};
    return &tool;
}

#else

#define WRAPPER(name, parameters)                                                                  \
    static void(*real_##name) parameters;                                                          \
    __attribute__((constructor)) static void find_##name(void)                                     \
    {                                                                                              \
        real_##name = dlsym(RTLD_NEXT, #name);                                                     \
    }                                                                                              \
    void name parameters

#define WRAP_WAIT(name, parameters, arguments)                                                     \
    WRAPPER(name, parameters)                                                                      \
    {                                                                                              \
        event();                                                                                   \
        real_##name arguments;                                                                     \
        event();                                                                                   \
    }

#define WRAP_RELEASE(name, parameters, arguments)                                                  \
    WRAPPER(name, parameters)                                                                      \
    {                                                                                              \
        event();                                                                                   \
        real_##name arguments;                                                                     \
    }

WRAP_WAIT(GOMP_barrier, (void), ())
WRAP_WAIT(GOMP_critical_start, (void), ())
WRAP_WAIT(GOMP_critical_name_start, (void *name), (name))
WRAP_WAIT(GOMP_doacross_wait, (long row, long column), (row, column))
WRAP_RELEASE(GOMP_critical_end, (void), ())
WRAP_RELEASE(GOMP_critical_name_end, (void *name), (name))

typedef void body(void *argument);

/* The program has one of each at a time. They are written only as they change, so that no cache
 * line crosses between the cores for them. */
static body *region_body, *task_body;

static void run_region(void *argument)
{
    event();
    region_body(argument);
    event();
}

static void run_task(void *argument)
{
    event();
    task_body(argument);
    event();
}

WRAPPER(GOMP_parallel, (body * function, void *argument, unsigned threads, unsigned flags))
{
    if (region_body != function)
        region_body = function;
    event();
    real_GOMP_parallel(run_region, argument, threads, flags);
    event();
}

WRAPPER(GOMP_task,
        (body * function, void *argument, void *copy, long bytes, long alignment, bool is_deferred,
         unsigned flags, void *dependences, int priority, void *detach))
{
    if (task_body != function)
        task_body = function;
    event();
    real_GOMP_task(run_task, argument, copy, bytes, alignment, is_deferred, flags, dependences,
                   priority, detach);
}

#endif
