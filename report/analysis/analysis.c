#include "report/analysis/analysis.h"

#include "common/profile/state/window.h"
#include "report/analysis/totals.h"

#include <errno.h>
#include <string.h>

static void analyse_waits(struct analysis *analysis)
{
    analysis->loads = loads_analyse(&analysis->job, &analysis->arena);
    analysis->waits =
        mpi_waits_analyse(analysis->profile, &analysis->job, &analysis->loads, &analysis->arena);
    analysis->mpi_wait_ns = UNKNOWN;
    if (!mpi_waits_are_known(analysis->profile, &analysis->job))
        return;
    mpi_waits_total(&analysis->waits, UNKNOWN, &analysis->functions);
    analysis->mpi_wait_ns = mpi_waits_total(&analysis->waits, UNKNOWN, &analysis->sites);
}

static void analyse_efficiency(struct analysis *analysis)
{
    const struct job_summary *job = &analysis->job;
    analysis->efficiency = efficiency_of(job->ranks, job->rank_count, &analysis->arena);
    /* A rank that was profiled for less time would seem to have less work, and a rank that dumps
     * alone to be in perfect balance. */
    bool is_partial_dump =
        strcmp(job->row->end, END_DUMP) == 0 && job->present_ranks < job->row->ranks;
    if (!job->windows_differ && !is_partial_dump)
        return;
    efficiency_keep_openmp(&analysis->efficiency);
    for (size_t index = 0; index < analysis->named_regions.count; index++)
        efficiency_keep_openmp(&analysis->named_regions.items[index]->efficiency);
}

static void analyse(struct analysis *analysis, const struct profile *by_region)
{
    const struct profile *profile = analysis->profile;
    struct arena *arena = &analysis->arena;
    job_analyse(&analysis->job, profile, arena);
    analysis->functions = mpi_calls_analyse(profile, false, arena);
    analysis->sites = mpi_calls_analyse(profile, true, arena);
    analyse_waits(analysis);
    analysis->constructs = groups_sorted(groups_gather(profile, ROWS_CONSTRUCTS, true, arena),
                                         COLUMN(construct_row, time_ns), arena);
    analysis->construct_threads = groups_divide(
        analysis->constructs, COLUMN(construct_row, rank) | COLUMN(construct_row, thread), arena);
    struct groups waiters = groups_gather(profile, ROWS_OPENMP_HOLDERS, true, arena);
    analysis->holders =
        groups_sorted(groups_divide(waiters, COLUMN(holder_row, holder_module), arena),
                      COLUMN(holder_row, wait_ns), arena);
    samples_analyse(&analysis->samples, profile, &analysis->job, arena);
    analysis->named_regions = named_regions_analyse(by_region, &analysis->samples.code, arena);
    analysis->called_functions = groups_sorted(groups_gather(profile, ROWS_CALL_ARCS, true, arena),
                                               COLUMN(call_arc_row, self_ns), arena);
    analysis->line_counts = line_counts_analyse(profile, arena);
    analysis->memory = memory_analyse(profile, arena);
    analysis->hang = hang_analyse(profile, &analysis->job, arena);
    analyse_efficiency(analysis);
    analysis->counters = counters_analyse(by_region, &analysis->job, &analysis->constructs,
                                          &analysis->named_regions.tree, arena);
}

bool analysis_build(struct analysis *analysis, const struct profile *profile)
{
    *analysis = (struct analysis){0};
    analysis->profile = profile_totals(profile, &analysis->arena);
    if (analysis->profile)
        analyse(analysis, profile);
    if (!analysis->arena.out_of_memory)
        return true;
    analysis_release(analysis);
    errno = ENOMEM;
    return false;
}

void analysis_release(struct analysis *analysis)
{
    arena_release(&analysis->arena);
}
