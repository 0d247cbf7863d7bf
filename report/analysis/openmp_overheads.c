#include "report/analysis/openmp_overheads.h"

#include "common/profile/rows/openmp_rows.h"
#include "report/base/figures.h"

#include <stdlib.h>

static void add_class(struct time_classes *time, enum time_class part, wide_int ns)
{
    figure_add(&time->class_ns[part], ns);
    figure_add(&time->total_ns, ns);
}

static struct region_summary summarise(const struct group *group)
{
    struct region_summary sum = {group->key, .least_threads = UNKNOWN, .most_threads = UNKNOWN};
    for (size_t index = 0; index < group->count; index++) {
        const struct region_row *row = group->members[index].row;
        figure_add(&sum.count, row->count);
        figure_add(&sum.elapsed_ns, row->elapsed_ns);
        sum.least_threads = figure_min(sum.least_threads, row->least_threads);
        sum.most_threads = figure_max(sum.most_threads, row->most_threads);
        add_class(&sum.time, CLASS_WORK, row->work_ns);
        add_class(&sum.time, CLASS_SYNCHRONISATION, row->synchronisation_ns);
        add_class(&sum.time, CLASS_IMBALANCE, row->imbalance_ns);
        add_class(&sum.time, CLASS_LIMITED, row->limited_ns);
        add_class(&sum.time, CLASS_MANAGEMENT, row->management_ns);
        add_class(&sum.time, CLASS_MPI, row->mpi_ns);
    }
    return sum;
}

static int by_time_lost(const void *left, const void *right)
{
    const struct region_summary *a = left, *b = right;
    int order = figure_order(b->time.total_ns - b->time.class_ns[CLASS_WORK],
                             a->time.total_ns - a->time.class_ns[CLASS_WORK]);
    return order ? order : group_key_order(a->key, b->key);
}

/* The ledger has the last word on how long the thread waited, so that the classes sum to it. */
static void add_thread(struct time_classes *time, const struct thread_row *thread,
                       const struct openmp_thread_row *waits)
{
    wide_int left_ns = thread->openmp_wait_ns;
    wide_int synchronisation_ns = waits ? figure_min(waits->synchronisation_ns, left_ns) : 0;
    left_ns -= synchronisation_ns;
    wide_int limited_ns = waits ? figure_min(waits->limited_ns, left_ns) : 0;
    add_class(time, CLASS_WORK, thread->useful_ns);
    add_class(time, CLASS_SYNCHRONISATION, synchronisation_ns);
    add_class(time, CLASS_IMBALANCE, left_ns - limited_ns);
    add_class(time, CLASS_LIMITED, limited_ns);
    add_class(time, CLASS_LIMITED, thread->idle_ns);
    add_class(time, CLASS_MANAGEMENT, thread->openmp_overhead_ns);
    add_class(time, CLASS_MPI, thread->mpi_ns);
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
    FOR_EACH_ROW (thread_row, thread, profile, ROWS_THREADS)
        add_thread(&analysis.program, thread,
                   profile_find(profile, ROWS_OPENMP_THREADS,
                                &(struct openmp_thread_row){.rank = thread->rank,
                                                            .thread = thread->thread}));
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
