/* The symbol by which an OpenMP runtime finds a tool. */
#include "common/base/message.h"
#include "common/base/plugin.h"
#include "common/core/process.h"
#include "common/core/source.h"
#include "common/entry/loader_work.h"
#include "libompprof/plugin.h"

#include "common/base/unwrapped.h"
#include <dlfcn.h>

typedef struct ompt_start_tool_result_t *tool_starter(unsigned omp_version,
                                                      const char *runtime_version);
EXPORTED tool_starter ompt_start_tool;

struct choice {
    struct ompt_start_tool_result_t *tool;
    tool_starter *other;
};

/* A runtime starts one tool. Without Archer, which libomp starts if no other answers,
 * ThreadSanitizer takes OpenMP's synchronisation for races. */
static void make_way_for_archer(struct choice *choice)
{
    choice->other = (tool_starter *)libc_dlsym(RTLD_NEXT, "ompt_start_tool");
    if (!process_start())
        return;
    source_note("openmp", SOURCE_UNAVAILABLE,
                "the runtime starts only one tool, and ThreadSanitizer needs that to be Archer");
    process_report_at_exit();
}

static void choose_tool(void *wanted)
{
    struct choice *choice = wanted;
    if (libc_dlsym(RTLD_DEFAULT, "__tsan_init")) {
        make_way_for_archer(choice);
        return;
    }
    const char *problem = NULL;
    start_tool_function *start = plugin_load(OPENMP_PLUGIN, OPENMP_START_TOOL_SYMBOL, &problem);
    if (start)
        choice->tool = start();
    else
        message_for_job("OpenMP is not measured, as its plug-in cannot be loaded (%s).", problem);
}

struct ompt_start_tool_result_t *ompt_start_tool(unsigned omp_version, const char *runtime_version)
{
    struct choice choice = {0};
    loader_work_run(choose_tool, &choice);
    return choice.other ? choice.other(omp_version, runtime_version) : choice.tool;
}
