/* Starts the OMPT tool. */
#include "common/base/message.h"
#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/process.h"
#include "common/sources/openmp/control_tool.h"
#include "libompprof/code/directive.h"
#include "libompprof/model/source.h"
#include "libompprof/ompt/address.h"
#include "libompprof/ompt/callbacks.h"
#include "libompprof/ompt/devices.h"
#include "libompprof/ompt/doacross.h"
#include "libompprof/ompt/initial_thread.h"
#include "libompprof/ompt/offload.h"
#include "libompprof/plugin.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static int on_control(uint64_t command, uint64_t modifier, void *argument, const void *address)
{
    (void)modifier, (void)argument, (void)address;
    return openmp_control_tool(command);
}

static const struct callback callbacks[] = {
    CALLBACK(parallel_begin, ompt_callback_parallel_begin_t, on_parallel_begin),
    CALLBACK(parallel_end, ompt_callback_parallel_end_t, on_parallel_end),
    CALLBACK(implicit_task, ompt_callback_implicit_task_t, on_implicit_task),
    CALLBACK(work, ompt_callback_work_t, on_work),
    CALLBACK(masked, ompt_callback_masked_t, on_masked),
    CALLBACK(reduction, ompt_callback_sync_region_t, on_reduction),
    CALLBACK(sync_region_wait, ompt_callback_sync_region_t, on_wait),
    CALLBACK(mutex_acquire, ompt_callback_mutex_acquire_t, on_mutex_acquire),
    CALLBACK(mutex_acquired, ompt_callback_mutex_t, on_mutex_acquired),
    CALLBACK(mutex_released, ompt_callback_mutex_t, on_mutex_released),
    CALLBACK(nest_lock, ompt_callback_nest_lock_t, on_nest_lock),
    CALLBACK(task_create, ompt_callback_task_create_t, on_task_create),
    CALLBACK(dependences, ompt_callback_dependences_t, on_dependences),
    CALLBACK(task_schedule, ompt_callback_task_schedule_t, on_task_schedule),
    CALLBACK(control_tool, ompt_callback_control_tool_t, on_control),
};

static void inspect_runtime(const void *runtime_function, ompt_set_callback_t set_callback)
{
    Dl_info info;
    void *runtime =
        dladdr(runtime_function, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    locks_set_runtime(runtime);
    directive_set_runtime(runtime);
    doacross_set_runtime(runtime);
    initial_thread_watch(runtime, set_callback);
    if (runtime)
        dlclose(runtime);
    dlerror();
}

struct start {
    ompt_function_lookup_t lookup;
    bool is_recording;
};

static void start_recording(void *wanted)
{
    struct start *start = wanted;
    ompt_function_lookup_t lookup = start->lookup;
    ompt_set_callback_t set_callback = (ompt_set_callback_t)lookup("ompt_set_callback");
    char missing[256] = "";
    for (size_t index = 0; set_callback && index < COUNT_OF(callbacks); index++)
        if (set_callback(callbacks[index].event, callbacks[index].function) < ompt_set_sometimes)
            text_append(missing, sizeof missing, "%s %s",
                        missing[0] ? "," : "the OpenMP runtime does not give these events:",
                        callbacks[index].name);
    if (!set_callback)
        return;
    /* A tool that passes events on to others has a look-up function of its own. */
    const void *in_runtime = (const void *)lookup("ompt_get_state");
    if (!in_runtime)
        in_runtime = (const void *)lookup;
    address_set_runtime(in_runtime);
    inspect_runtime(in_runtime, set_callback);
    offload_prepare(set_callback);
    start->is_recording =
        openmp_source_start(range_around(in_runtime), missing[0] ? missing : NULL);
    if (start->is_recording)
        devices_start(set_callback);
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *tool_data)
{
    (void)device, (void)tool_data;
    struct start start = {.lookup = lookup};
    alternate_stack_run(start_recording, &start);
    return start.is_recording;
}

/* Nothing is freed: workers' last events may come later still. */
static void finalize(ompt_data_t *tool_data)
{
    (void)tool_data;
    openmp_source_lose_runtime();
}

/* A runtime starts one tool, and asks a preloaded one before it reads OMP_TOOL_LIBRARIES. */
static void warn_of_other_tools(const char *list)
{
    while (list && *list) {
        size_t length = strcspn(list, ":");
        char path[PATH_MAX];
        text_copy_trimmed(path, sizeof path, list, length);
        const char *name = text_base_name(path);
        if (name[0] && !text_starts_with(name, "libompprof.") &&
            !text_starts_with(name, "libmpiprof."))
            message_for_job("%s, named in OMP_TOOL_LIBRARIES, will not run, as an OpenMP runtime "
                            "starts only one tool. Run it without mpiprof.",
                            path);
        list += length + (list[length] == ':');
    }
}

EXPORTED start_tool_function mpiprof_openmp_start_tool;

ompt_start_tool_result_t *mpiprof_openmp_start_tool(void)
{
    static ompt_start_tool_result_t tool = {.initialize = initialize, .finalize = finalize};
    if (!process_start())
        return NULL;
    initial_thread_prepare();
    warn_of_other_tools(getenv("OMP_TOOL_LIBRARIES"));
    return &tool;
}
