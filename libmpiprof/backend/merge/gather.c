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

#include <limits.h>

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

/* Only the first rank knows which name the report got. */
static void save_traces(bool is_first, MPI_Comm comm)
{
    static int letters[PATH_MAX];
    static char stem[PATH_MAX];
    for (size_t index = 0; is_first && process_report_stem()[index]; index++)
        letters[index] = (unsigned char)process_report_stem()[index];
    maxima_with_backoff(letters, PATH_MAX, comm);
    for (size_t index = 0; index < PATH_MAX - 1; index++)
        stem[index] = (char)letters[index];
    process_save_beside(stem);
    /* A rank that went on and failed would have the others killed. */
    max_with_backoff(0, comm);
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
    bool written = rank == 0 && process_write_report(profile);
    enum { IS_COMPLETE, HAS_TRACE };
    int news[] = {[IS_COMPLETE] = written && profile_rank_count(profile) == size,
                  [HAS_TRACE] = written && profile->sets[ROWS_TRACES].count};
    profile_release(profile);

    maxima_with_backoff(news, COUNT_OF(news), comm);
    if (news[HAS_TRACE])
        save_traces(rank == 0, comm);
    process_finish(news[IS_COMPLETE]);
}
