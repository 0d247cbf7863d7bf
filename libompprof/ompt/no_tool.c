/* Takes the OMPT tool's place in a build without omp-tools.h. */
#include "common/core/process.h"
#include "common/core/source.h"
#include "libompprof/plugin.h"

EXPORTED start_tool_function mpiprof_openmp_start_tool;

struct ompt_start_tool_result_t *mpiprof_openmp_start_tool(void)
{
    if (process_start()) {
        source_note("openmp", SOURCE_UNAVAILABLE,
                    "mpiprof was built without omp-tools.h, which this runtime needs");
        process_report_at_exit();
    }
    return NULL;
}
