#include "report/analysis/openmp_overheads.h"

#include "report/base/figures.h"

#include <stdlib.h>

static void add_class(struct time_classes *time, enum time_class part, wide_int ns)
{
    figure_add(&time->class_ns[part], ns);
    figure_add(&time->total_ns, ns);
}

static struct region_summary summarise(const struct group *group)
{
    struct region_summary region = {.key = group->key};
    group_sum(group, &region.sum);
    add_class(&region.time, CLASS_WORK, region.sum.work_ns);
    add_class(&region.time, CLASS_SYNCHRONISATION, region.sum.synchronisation_ns);
    add_class(&region.time, CLASS_IMBALANCE, region.sum.imbalance_ns);
    add_class(&region.time, CLASS_LIMITED, region.sum.limited_ns);
    add_class(&region.time, CLASS_MANAGEMENT, region.sum.management_ns);
    add_class(&region.time, CLASS_MPI, region.sum.mpi_ns);
    return region;
}

static int by_time_lost(const void *left, const void *right)
{
    const struct region_summary *a = left, *b = right;
    int order = figure_order(b->time.total_ns - b->time.class_ns[CLASS_WORK],
                             a->time.total_ns - a->time.class_ns[CLASS_WORK]);
    return order ? order : group_key_order(a->key, b->key);
}

/* The thread's own time in OpenMP waits caps the classes of waiting, so that they sum to it. A
 * state that has no class of its own is the program's work. */
static void add_thread(struct time_classes *time, const struct thread_summary *thread,
                       const struct profile *profile)
{
    static const enum time_class classes[TIME_STATE_COUNT] = {
        [THREAD_MPI] = CLASS_MPI,
        [THREAD_OPENMP_WAIT] = CLASS_IMBALANCE,
        [THREAD_OPENMP_OVERHEAD] = CLASS_MANAGEMENT,
        [THREAD_IDLE] = CLASS_LIMITED,
    };
    const struct openmp_thread_row *waits = profile_find(
        profile, ROWS_OPENMP_THREADS,
        &(struct openmp_thread_row){.rank = thread->row->rank, .thread = thread->row->thread});
    struct time_split split = thread->time;
    wide_int *left_ns = &split.state_ns[THREAD_OPENMP_WAIT];
    wide_int synchronisation_ns = waits ? figure_min(waits->synchronisation_ns, *left_ns) : 0;
    wide_int limited_ns = waits ? figure_min(waits->limited_ns, *left_ns - synchronisation_ns) : 0;
    *left_ns -= synchronisation_ns + limited_ns;
    add_class(time, CLASS_SYNCHRONISATION, synchronisation_ns);
    add_class(time, CLASS_LIMITED, limited_ns);
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        add_class(time, classes[state], split.state_ns[state]);
}

/* Regions that different threads open may overlap, so a rank has its busiest thread's time. */
static void add_time_in_regions(struct overhead_analysis *analysis, const struct profile *profile)
{
    const struct openmp_thread_row *threads = profile->sets[ROWS_OPENMP_THREADS].rows;
    size_t next = 0, count = profile->sets[ROWS_OPENMP_THREADS].count;
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS) {
        wide_int longest_ns = 0;
        for (; next < count && threads[next].rank == rank->rank; next++)
            longest_ns = figure_max(longest_ns, threads[next].in_regions_ns);
        figure_add(&analysis->wall_ns, rank->wall_ns);
        figure_add(&analysis->in_regions_ns, figure_min(longest_ns, rank->wall_ns));
    }
}

struct overhead_analysis overheads_analyse(const struct profile *profile,
                                           const struct job_summary *job, struct arena *arena)
{
    struct overhead_analysis analysis = {.measured = profile->sets[ROWS_OPENMP_THREADS].count > 0 &&
                                                     job->wall_ns > 0};
    if (!analysis.measured)
        return analysis;
    for (size_t index = 0; index < job->thread_count; index++)
        add_thread(&analysis.program, &job->by_thread[index], profile);
    add_time_in_regions(&analysis, profile);

    struct groups groups =
        groups_gather(profile, (struct grouping){ROWS_OPENMP_REGIONS, true}, arena);
    analysis.regions = arena_array(arena, groups.count, sizeof *analysis.regions);
    if (!analysis.regions)
        return analysis;
    for (; analysis.region_count < groups.count; analysis.region_count++)
        analysis.regions[analysis.region_count] = summarise(&groups.items[analysis.region_count]);
    qsort(analysis.regions, analysis.region_count, sizeof *analysis.regions, by_time_lost);
    return analysis;
}
