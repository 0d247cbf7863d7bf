/* Divides threads' time into useful work and the classes of overhead, for each parallel region and
 * for the program. */
#include "report/tables/cells.h"
#include "report/tables/subjects.h"

#define LOST_TIME                                                                                  \
    (COLUMN(region_row, synchronisation_ns) | COLUMN(region_row, imbalance_ns) |                   \
     COLUMN(region_row, limited_ns) | COLUMN(region_row, management_ns) |                          \
     COLUMN(region_row, mpi_ns))

/* The whole program, as if it were a region. */
struct program_overheads {
    struct region_row sum; /* its limited parallelism includes workers' idle time */
    wide_int wall_ns;      /* summed over ranks; sum.elapsed_ns is the part in parallel regions */
};

static void put_part_of_work(struct table_row *row, enum thread_state state, wide_int ns,
                             wide_int total_ns)
{
    const struct job_summary *job = &row->analysis->job;
    PUT(row, state_names[state].field, NULL,
        TIME(state_is_in(state, job->measured_states) ? ns : UNKNOWN));
    if (state_is_in(state, job->notable_in_ranks))
        PUT(row, NULL, state == THREAD_IO ? "Work in I/O" : "Work in offload", SHARE(ns, total_ns));
}

static void put_classes(struct table_row *row, const struct group *region)
{
    static const struct {
        column_set column;
        const char *field, *heading, *time_heading;
    } classes[] = {
        {COLUMN(region_row, work_ns), "work_s", "Work", "Work time"},
        {COLUMN(region_row, synchronisation_ns), "synchronisation_s", "Synchron.",
         "Synchron. time"},
        {COLUMN(region_row, imbalance_ns), "imbalance_s", "Imbalance", "Imbalance time"},
        {COLUMN(region_row, limited_ns), "limited_parallelism_s", "Limited", "Limited time"},
        {COLUMN(region_row, management_ns), "management_s", "Management", "Management time"},
        {COLUMN(region_row, mpi_ns), "mpi_s", "MPI", "MPI time"},
    };
    const struct region_row *sum = region->sum;
    wide_int total_ns = group_value(region, COLUMN(region_row, work_ns) | LOST_TIME);
    wide_int least = sum->least_threads, most = sum->most_threads;
    PUT(row, NULL, NULL, FUNCTION(region->key ? region->key->place.function : NULL),
        .page_heading = "Function");
    PUT(row, NULL, NULL, COUNT(region->key ? sum->count : UNKNOWN), .page_heading = "Count");
    PUT(row, "min_threads", NULL, NUMBER(least));
    PUT(row, "max_threads", "Threads", NUMBER(most),
        .label = least == most ? NULL
                               : LABEL(row, phrase_format("%s-%s", phrase_number(least).text,
                                                          phrase_number(most).text)));
    PUT(row, "thread_time_s", "Thread time", TIME(total_ns), .role = CELL_COST);
    for (size_t part = 0; part < COUNT_OF(classes); part++)
        PUT(row, NULL, classes[part].heading,
            SHARE(group_value(region, classes[part].column), total_ns),
            .blank_if_zero = classes[part].column == COLUMN(region_row, mpi_ns));
    for (size_t part = 0; part < COUNT_OF(classes); part++)
        PUT(row, classes[part].field, NULL, TIME(group_value(region, classes[part].column)),
            .page_heading = classes[part].time_heading);
    put_part_of_work(row, THREAD_IO, sum->io_ns, total_ns);
    put_part_of_work(row, THREAD_OFFLOAD, sum->offload_ns, total_ns);
}

/* The one with no key is the whole program. */
ROW_FUNCTION(describe_region, const struct group *region)
{
    const struct region_row *sum = region->sum;
    if (!region->key) {
        const struct program_overheads *program = region->sum;
        PUT(row, NULL, "Region", PLACE(UNKNOWN_PLACE), .role = CELL_KEY, .label = "whole program");
        put_classes(row, region);
        PUT(row, "in_regions_s", NULL, TIME(sum->elapsed_ns));
        PUT(row, "parallel_share", NULL, SHARE(sum->elapsed_ns, program->wall_ns));
        return;
    }
    PUT(row, "kind", NULL, TEXT(region->key->name), .role = CELL_KEY, .csv_column = "name");
    PUT(row, "other", NULL, FLAG(place_is_unknown(&region->key->place)));
    put_place(row, "Region", &region->key->place);
    PUT(row, "count", NULL, COUNT(sum->count), .csv_column = "calls");
    PUT(row, "elapsed_s", NULL, TIME(sum->elapsed_ns));
    put_classes(row, region);
}

/* The thread's own time in OpenMP waits caps the classes of waiting, so that they sum to it. A
 * state that has no class of its own is the program's work. */
static void add_thread(struct region_row *sum, const struct thread_summary *thread,
                       const struct profile *profile)
{
    wide_int *const classes[TIME_STATE_COUNT] = {
        [THREAD_MPI] = &sum->mpi_ns,
        [THREAD_OPENMP_WAIT] = &sum->imbalance_ns,
        [THREAD_OPENMP_OVERHEAD] = &sum->management_ns,
        [THREAD_IDLE] = &sum->limited_ns,
    };
    const struct openmp_thread_row *waits = profile_find(
        profile, ROWS_OPENMP_THREADS,
        &(struct openmp_thread_row){.rank = thread->row->rank, .thread = thread->row->thread});
    struct time_split split = thread->time;
    wide_int *left_ns = &split.state_ns[THREAD_OPENMP_WAIT];
    wide_int synchronisation_ns = waits ? figure_min(waits->synchronisation_ns, *left_ns) : 0;
    wide_int limited_ns = waits ? figure_min(waits->limited_ns, *left_ns - synchronisation_ns) : 0;
    *left_ns -= synchronisation_ns + limited_ns;
    figure_add(&sum->synchronisation_ns, synchronisation_ns);
    figure_add(&sum->limited_ns, limited_ns);
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        figure_add(classes[state] ? classes[state] : &sum->work_ns, split.state_ns[state]);
    figure_add(&sum->io_ns, split.state_ns[THREAD_IO]);
    figure_add(&sum->offload_ns, split.state_ns[THREAD_OFFLOAD]);
}

static void sum_program(struct program_overheads *program, const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    program->sum.least_threads = (int64_t)analysis->job.working_threads.min;
    program->sum.most_threads = (int64_t)analysis->job.working_threads.max;
    for (size_t index = 0; index < analysis->job.thread_count; index++)
        add_thread(&program->sum, &analysis->job.by_thread[index], profile);
    /* Regions that different threads open may overlap, so a rank has its busiest thread's time. */
    const struct openmp_thread_row *threads = profile->sets[ROWS_OPENMP_THREADS].rows;
    size_t next = 0, count = profile->sets[ROWS_OPENMP_THREADS].count;
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS) {
        wide_int longest_ns = 0;
        for (; next < count && threads[next].rank == rank->rank; next++)
            longest_ns = figure_max(longest_ns, threads[next].in_regions_ns);
        figure_add(&program->wall_ns, rank->wall_ns);
        figure_add(&program->sum.elapsed_ns, figure_min(longest_ns, rank->wall_ns));
    }
}

void openmp_overhead_tables(struct report_tables *tables, const struct analysis *analysis)
{
    struct arena *arena = &tables->arena;
    bool measured =
        analysis->profile->sets[ROWS_OPENMP_THREADS].count > 0 && analysis->job.wall_ns > 0;
    struct groups regions = groups_sorted(
        groups_gather(analysis->profile, ROWS_OPENMP_REGIONS, true, arena), LOST_TIME, arena);
    size_t count = measured ? regions.count : 0;
    struct program_overheads *program = arena_array(arena, 1, sizeof *program);
    struct group *all = arena_array(arena, 1 + count, sizeof *all);
    if (!program || !all)
        return;
    all[0] = (struct group){.sum = program, .kind = ROWS_OPENMP_REGIONS};
    for (size_t index = 0; index < count; index++)
        all[1 + index] = regions.items[index];
    ADD_TABLE(tables, "openmp.regions", "openmp_region", "OpenMP overheads",
              ITEMS(all + 1, count, describe_region),
              .shown = ITEMS(all, measured ? 1 + count : 0, describe_region),
              .row_limit = TABLE_ROWS);
    if (!measured) {
        tables_add_unmeasured(tables, "openmp.program");
        return;
    }
    sum_program(program, analysis);
    tables_note(tables, "",
                "Parallel regions cover %s of the run. Limited parallelism is waiting for serial "
                "code, a single, or too few sections.",
                phrase_share(program->sum.elapsed_ns, program->wall_ns).text);
    ADD_TABLE(tables, "openmp.program", "openmp_program", NULL, ITEMS(all, 1, describe_region),
              .form = TABLE_RECORD);
}
