#include "libmpiprof/backend/merge/gather.h"

#include "common/base/plugin.h"
#include "common/base/settings.h"
#include "common/core/alternate_stack.h"
#include "common/core/process.h"
#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "common/profile/writer.h"
#include "libmpiprof/backend/merge/backoff.h"
#include "libmpiprof/backend/merge/tree.h"

/* If the plug-in is missing, the writing of the report says so. */
static void call_locate(void *places)
{
    const char *problem;
    const struct profile_writer *writer =
        plugin_load_isolated(PROFILE_WRITER_PLUGIN, PROFILE_WRITER_SYMBOL, &problem);
    if (writer)
        writer->locate(places);
}

static void locate(struct profile *places)
{
    alternate_stack_run(call_locate, places);
}

void gather_and_report(struct profile *profile, MPI_Comm comm)
{
    if (comm == MPI_COMM_NULL) {
        profile_release(profile);
        process_finish(false);
        return;
    }
    tree_merge_job(profile, setting_number(SETTING_DETAIL_RANKS), locate, comm);

    int rank = 0, size = 0;
    REAL(Comm_rank)(comm, &rank);
    REAL(Comm_size)(comm, &size);
    int complete =
        rank == 0 && process_write_report(profile) && profile_rank_count(profile) == size;
    profile_release(profile);

    process_finish(max_with_backoff(complete, comm));
}
