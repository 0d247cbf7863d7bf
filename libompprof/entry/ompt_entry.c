/* The symbol by which an OpenMP runtime finds a tool. */
#include "common/base/message.h"
#include "common/base/plugin.h"
#include "libompprof/plugin.h"

#include <errno.h>

EXPORTED struct ompt_start_tool_result_t *ompt_start_tool(unsigned omp_version,
                                                          const char *runtime_version);

struct ompt_start_tool_result_t *ompt_start_tool(unsigned omp_version, const char *runtime_version)
{
    (void)omp_version, (void)runtime_version;
    int program_errno = errno;
    const char *problem = NULL;
    start_tool_function *start = plugin_load(OPENMP_PLUGIN, OPENMP_START_TOOL_SYMBOL, &problem);
    if (!start)
        message_for_job("OpenMP is not measured: %s. Install mpiprof again.", problem);
    struct ompt_start_tool_result_t *tool = start ? start() : NULL;
    errno = program_errno;
    return tool;
}
