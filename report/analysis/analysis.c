#include "report/analysis/analysis.h"

#include <errno.h>

bool analysis_build(struct analysis *analysis, const struct profile *profile)
{
    *analysis = (struct analysis){.profile = profile};
    struct arena *arena = &analysis->arena;
    job_analyse(&analysis->job, profile, arena);
    analysis->functions = mpi_functions_analyse(profile, arena);
    analysis->sites = mpi_sites_analyse(profile, arena);
    mpi_traffic_analyse(&analysis->traffic, profile, arena);
    analysis->constructs = constructs_analyse(profile, arena);
    analysis->nesting = nesting_analyse(profile, arena);
    analysis->overheads = overheads_analyse(profile, &analysis->job, arena);
    analysis->tasks = tasks_analyse(profile, arena);
    analysis->holders = holders_analyse(profile, arena);
    samples_analyse(&analysis->samples, profile, &analysis->job, arena);
    analysis->calls = exact_calls_analyse(profile, arena);
    analysis->line_counts = line_counts_analyse(profile, arena);
    analysis->whereabouts = whereabouts_analyse(profile, &analysis->job, arena);
    if (!arena->out_of_memory)
        return true;
    analysis_release(analysis);
    errno = ENOMEM;
    return false;
}

void analysis_release(struct analysis *analysis)
{
    arena_release(&analysis->arena);
}
