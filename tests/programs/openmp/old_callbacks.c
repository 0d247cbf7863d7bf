/* Preloaded before the profiler, it makes the runtime look like one of OpenMP 5.0, which has no
 * events for the ends of a device's operations. */
#include <dlfcn.h>
#include <omp-tools.h>
#include <string.h>

typedef ompt_start_tool_result_t *tool_starter(unsigned version, const char *runtime);

static ompt_initialize_t real_initialize;
static ompt_function_lookup_t real_lookup;

static ompt_set_result_t set_callback(ompt_callbacks_t event, ompt_callback_t callback)
{
    if (event >= ompt_callback_target_emi)
        return ompt_set_error;
    return ((ompt_set_callback_t)real_lookup("ompt_set_callback"))(event, callback);
}

static ompt_interface_fn_t lookup(const char *name)
{
    return strcmp(name, "ompt_set_callback") == 0 ? (ompt_interface_fn_t)set_callback
                                                  : real_lookup(name);
}

static int initialize(ompt_function_lookup_t given, int device, ompt_data_t *data)
{
    real_lookup = given;
    return real_initialize(lookup, device, data);
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    ompt_start_tool_result_t *tool =
        ((tool_starter *)dlsym(RTLD_NEXT, "ompt_start_tool"))(version, runtime);
    real_initialize = tool->initialize;
    tool->initialize = initialize;
    return tool;
}
