#include "report/analysis/analysis.h"

#include "common/profile/profile.h"
#include "report/analysis/samples/useful_limit.h"
#include "report/base/arena.h"

#include <errno.h>
#include <string.h>

/* A table whose every row must have a region describes the regions themselves. */
static bool divides_total(const struct schema *schema, const struct column *column)
{
    return column->role == ROLE_TIME_BIN || column->role == ROLE_BIN_WIDTH ||
           (column->role == ROLE_REGION && !column_with_role(schema, ROLE_REGION)->required);
}

static bool is_divided(const struct row_set *set, const struct schema *schema)
{
    FOR_EACH_COLUMN (column, schema)
        for (size_t index = 0; divides_total(schema, column) && index < set->count; index++)
            if (column_is_known(column, row_set_at(set, schema, index)))
                return true;
    return false;
}

/* Sums the rows that differ only in their named region or time bin. The result shares texts and
 * rows with the profile, and must not be changed or released. NULL when out of memory. */
static const struct profile *profile_totals(const struct profile *profile, struct arena *arena)
{
    struct profile *totals = arena_array(arena, 1, sizeof *totals);
    if (!totals)
        return NULL;
    *totals = *profile;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        const struct schema *schema = profile->schemas[kind];
        struct row_set *set = &totals->sets[kind];
        if (!is_divided(set, schema))
            continue;
        set->rows = arena_array(arena, set->count, schema->row_bytes);
        if (!set->rows)
            return NULL;
        memcpy(set->rows, profile->sets[kind].rows, set->count * schema->row_bytes);
        FOR_EACH_COLUMN (column, schema)
            for (size_t index = 0; divides_total(schema, column) && index < set->count; index++)
                column_set_unknown(column, row_set_at(set, schema, index));
        row_set_normalize(set, schema);
    }
    return totals;
}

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
    analysis->efficiency =
        efficiency_of(job->ranks, job->rank_count, job->measured_states, &analysis->arena);
    /* A rank that was profiled for less time would seem to have less work, and one that dumps
     * or is recovered alone to be in perfect balance. */
    bool lacks_ranks = job->present_ranks < job->row->ranks;
    if (!job->windows_differ && !lacks_ranks)
        return;
    efficiency_keep_within_ranks(&analysis->efficiency);
    /* A report on one rank of a whole job has its own regions' figures. */
    if (!job->windows_differ && job_has_ended(job) && job->present_ranks == 1)
        return;
    for (size_t index = 0; index < analysis->named_regions.count; index++)
        efficiency_keep_within_ranks(&analysis->named_regions.items[index]->efficiency);
}

static void analyse(struct analysis *analysis, const struct profile *by_region)
{
    const struct profile *profile = analysis->profile;
    struct arena *arena = &analysis->arena;
    job_analyse(&analysis->job, profile, arena);
    analysis->functions = mpi_calls_analyse(profile, false, arena);
    analysis->sites = mpi_calls_analyse(profile, true, arena);
    analyse_waits(analysis);
    analysis->constructs =
        groups_gather_sorted(profile, ROWS_CONSTRUCTS, true, COLUMN(construct_row, time_ns), arena);
    analysis->construct_threads = groups_divide(
        analysis->constructs, COLUMN(construct_row, rank) | COLUMN(construct_row, thread), arena);
    struct groups waiters = groups_gather(profile, ROWS_OPENMP_HOLDERS, true, arena);
    analysis->holders =
        groups_sorted(groups_divide(waiters, COLUMN(holder_row, holder_module), arena),
                      COLUMN(holder_row, wait_ns), arena);
    samples_analyse(&analysis->samples, profile, &analysis->job, arena);
    analysis->routes = routes_index(&analysis->samples, analysis->job.wall_ns, arena);
    for (size_t index = 0; index < analysis->sites.count; index++) {
        struct call_summary *site = &analysis->sites.items[index];
        site->routes = routes_to_site(&analysis->routes, SITE_MPI, site->key, UNKNOWN, arena);
    }
    analysis->command = whole_command_analyse(&analysis->job, &analysis->samples.code, arena);
    analysis->named_regions = named_regions_analyse(by_region, &analysis->samples.code, arena);
    analysis->called_functions =
        groups_gather_sorted(profile, ROWS_CALL_ARCS, true, COLUMN(call_arc_row, self_ns), arena);
    analysis->line_counts = line_counts_analyse(profile, arena);
    analysis->memory = memory_analyse(profile, arena);
    analysis->last_stacks = last_stacks_analyse(&analysis->samples.code, &analysis->job, arena);
    analysis->hang = hang_analyse(profile, &analysis->job, &analysis->last_stacks, arena);
    analyse_efficiency(analysis);
    analysis->timeline = timeline_analyse(by_region, &analysis->job, arena);
    analysis->phases =
        phases_find(&analysis->timeline, &analysis->job, &analysis->samples.code, arena);
    analysis->counters = counters_analyse(by_region, &analysis->job, &analysis->constructs,
                                          &analysis->named_regions.tree, arena);
}

bool analysis_build(struct analysis *analysis, const struct profile *profile)
{
    *analysis = (struct analysis){0};
    profile = profile_with_useful_limit(profile, &analysis->arena);
    analysis->profile = profile ? profile_totals(profile, &analysis->arena) : NULL;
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
