#include "report/analysis/time/stretch_places.h"

#include "common/profile/registry.h"
#include "common/sources/io/rows.h"
#include "report/base/figures.h"

struct copying {
    struct profile *part;
    const struct analysis *run;
    struct arena arena;
};

static void normalize(struct profile *part, enum row_kind kind)
{
    row_set_normalize(&part->sets[kind], schema_of(kind));
}

static const char *name_or_rest(const char *name)
{
    return name ? name : REST_NAME;
}

/* Among groups of the whole run's. NULL if it has none there. */
static const struct group *in_run(const struct copying *copying, const struct groups *groups,
                                  const char *name, const char *module, int64_t offset)
{
    return groups_find(groups, &(struct group_key){
                                   name, UNKNOWN, place_of(copying->run->profile, module, offset)});
}

static struct groups sites_of_run(struct copying *copying, enum row_kind kind)
{
    return groups_gather(copying->run->profile, kind, true, &copying->arena);
}

/* Unknown unless the whole run timed all of them or none. */
static wide_int timed_among(wide_int calls, wide_int run_calls, wide_int run_timed_calls)
{
    return run_timed_calls == run_calls ? calls : run_timed_calls == 0 ? 0 : UNKNOWN;
}

static void add_mpi_calls(struct copying *copying)
{
    struct profile *part = copying->part;
    struct groups sites = sites_of_run(copying, ROWS_MPI_CALLS);
    struct groups sizes = sites_of_run(copying, ROWS_MPI_SIZES);
    FOR_EACH_ROW (timeline_mpi_call_row, bin, part, ROWS_TIMELINE_MPI_CALLS) {
        const struct group *site = in_run(copying, &sites, bin->name, bin->module, bin->offset);
        const struct mpi_call_row *whole = site ? site->sum : NULL;
        profile_add(part, ROWS_MPI_CALLS,
                    &(struct mpi_call_row){
                        name_or_rest(bin->name), bin->module, bin->offset, bin->rank, bin->thread,
                        bin->calls,
                        whole ? timed_among(bin->calls, whole->calls, whole->timed_calls) : UNKNOWN,
                        bin->time_ns, UNKNOWN, UNKNOWN, bin->bytes_sent, bin->bytes_received,
                        UNKNOWN});
        /* Most sites move as many messages with every call. */
        const struct group *bars = site ? groups_find(&sizes, site->key) : NULL;
        wide_int messages = bars ? group_value(bars, COLUMN(mpi_size_row, messages)) : 0;
        if (messages > 0 && whole->calls > 0 && messages % whole->calls == 0 &&
            bin->calls <= whole->calls)
            profile_add(part, ROWS_MPI_SIZES,
                        &(struct mpi_size_row){bin->name, bin->module, bin->offset, UNKNOWN,
                                               messages / whole->calls * bin->calls});
    }
    normalize(part, ROWS_MPI_CALLS);
}

static bool has_calls_at(const struct profile *part, const struct mpi_wait_row *wait)
{
    struct mpi_call_row keys = {wait->name, wait->module, wait->offset, wait->rank,
                                .named_region = UNKNOWN};
    return profile_find(part, ROWS_MPI_CALLS, &keys);
}

/* The fastest call of the whole run shows what a transfer takes at any time. */
static void add_mpi_waits(struct copying *copying)
{
    struct profile *part = copying->part;
    const struct profile *run = copying->run->profile;
    FOR_EACH_ROW (timeline_mpi_wait_row, bin, part, ROWS_TIMELINE_MPI_WAITS) {
        if (!bin->name || !bin->role || !bin->manner)
            continue;
        struct mpi_wait_row row = {
            bin->name,    bin->module, bin->offset, bin->rank,        bin->role,
            bin->manner,  bin->peer,   bin->size,   bin->least_bytes, bin->calls,
            bin->time_ns, UNKNOWN,     0,           bin->bytes,       UNKNOWN};
        const struct mpi_wait_row *whole = profile_find(run, ROWS_MPI_WAITS, &row);
        row.min_ns = whole ? whole->min_ns : UNKNOWN;
        row.usual_ns = whole ? whole->usual_ns : UNKNOWN;
        profile_add(part, ROWS_MPI_WAITS, &row);
    }
    /* A rank that never waits in the stretch still takes part. */
    FOR_EACH_ROW (mpi_wait_row, whole, run, ROWS_MPI_WAITS) {
        struct mpi_wait_row row = *whole;
        row.calls = row.time_ns = row.between_ns = row.bytes = 0;
        if (has_calls_at(part, whole))
            profile_add(part, ROWS_MPI_WAITS, &row);
    }
}

static void add_io_sites(struct copying *copying)
{
    struct groups sites = sites_of_run(copying, ROWS_IO_SITES);
    FOR_EACH_ROW (timeline_io_site_row, bin, copying->part, ROWS_TIMELINE_IO_SITES) {
        const struct group *site = in_run(copying, &sites, bin->name, bin->module, bin->offset);
        const struct io_site_row *whole =
            site ? site->sum : &(struct io_site_row){.timed_calls = UNKNOWN};
        profile_add(copying->part, ROWS_IO_SITES,
                    &(struct io_site_row){
                        name_or_rest(bin->name), bin->module, bin->offset, bin->rank, bin->thread,
                        UNKNOWN, whole->operation, whole->buffered, bin->calls,
                        timed_among(bin->calls, whole->calls, whole->timed_calls), bin->time_ns,
                        UNKNOWN, bin->bytes_read, bin->bytes_written, .path = whole->path,
                        whole->other_path});
        struct io_file_row total;
        FOR_EACH_COLUMN (column, schema_of(ROWS_IO_FILES))
            column_set_unknown(column, &total);
        total.rank = bin->rank;
        total.thread = bin->thread;
        total.time_ns = bin->time_ns;
        total.bytes_read = bin->bytes_read;
        total.bytes_written = bin->bytes_written;
        profile_add(copying->part, ROWS_IO_FILES, &total);
    }
}

static bool lies_in_one_region(const struct group *construct)
{
    const struct construct_row *first = construct->sum;
    bool is_one = true;
    for (size_t index = 0; index < construct->count; index++) {
        const struct construct_row *row = construct->members[index].row;
        is_one &= row->region_module == first->region_module &&
                  row->region_offset == first->region_offset;
    }
    return is_one;
}

static void add_constructs(struct copying *copying)
{
    struct groups constructs = sites_of_run(copying, ROWS_CONSTRUCTS);
    FOR_EACH_ROW (timeline_construct_row, bin, copying->part, ROWS_TIMELINE_CONSTRUCTS) {
        struct construct_row row = {name_or_rest(bin->kind),
                                    bin->module,
                                    bin->offset,
                                    bin->rank,
                                    bin->thread,
                                    UNKNOWN,
                                    UNKNOWN,
                                    NULL,
                                    UNKNOWN,
                                    0,
                                    bin->count,
                                    bin->time_ns,
                                    bin->work_ns,
                                    bin->wait_ns,
                                    UNKNOWN,
                                    UNKNOWN,
                                    UNKNOWN,
                                    UNKNOWN,
                                    UNKNOWN,
                                    UNKNOWN};
        const struct group *construct =
            in_run(copying, &constructs, bin->kind, bin->module, bin->offset);
        const struct construct_row *whole = construct ? construct->sum : NULL;
        if (whole) {
            row.before_body = whole->before_body;
            row.estimated = whole->estimated;
            if (whole->closing_wait_ns == 0 || whole->closing_wait_ns == whole->wait_ns)
                row.closing_wait_ns = whole->closing_wait_ns ? row.wait_ns : 0;
        }
        if (whole && lies_in_one_region(construct)) {
            row.in_region = whole->in_region;
            row.region_module = whole->region_module;
            row.region_offset = whole->region_offset;
        }
        profile_add(copying->part, ROWS_CONSTRUCTS, &row);
    }
    normalize(copying->part, ROWS_CONSTRUCTS);
}

/* For the findings. With no MPI or I/O in a region, what is not work or waiting is management. */
static void add_parallel_regions(struct copying *copying)
{
    struct profile *part = copying->part;
    FOR_EACH_ROW (construct_row, row, part, ROWS_CONSTRUCTS) {
        struct region_row region = {row->kind, row->module, row->offset, .rank = row->rank};
        const struct region_row *whole =
            profile_find(copying->run->profile, ROWS_OPENMP_REGIONS, &region);
        if (!whole)
            continue;
        region.count = row->count;
        region.elapsed_ns = row->count > 0 || row->thread == 0 ? row->time_ns : 0;
        region.least_threads = whole->least_threads;
        region.most_threads = whole->most_threads;
        region.work_ns = row->work_ns;
        region.imbalance_ns = row->wait_ns;
        region.management_ns = figure_max(row->time_ns - row->work_ns - row->wait_ns, 0);
        profile_add(part, ROWS_OPENMP_REGIONS, &region);
        if (row->thread == 0 && row->in_region != 1)
            profile_add(part, ROWS_OPENMP_THREADS,
                        &(struct openmp_thread_row){row->rank, .in_regions_ns = row->time_ns});
    }
    normalize(part, ROWS_OPENMP_REGIONS);
    FOR_EACH_ROW (construct_row, row, part, ROWS_CONSTRUCTS) {
        struct region_row *region = (struct region_row *)profile_find(
            part, ROWS_OPENMP_REGIONS,
            &(struct region_row){"parallel", row->region_module, row->region_offset,
                                 .rank = row->rank});
        if (!region)
            continue;
        wide_int wait_ns = figure_min(row->wait_ns, region->management_ns);
        region->management_ns -= wait_ns;
        figure_add(&region->synchronisation_ns, wait_ns);
    }
}

static int stack_against_sample(const void *stack, const void *sample)
{
    return figure_order(*(const int64_t *)stack, ((const struct sample_row *)sample)->stack);
}

/* The rest is left out, and so counts as useful work that has no samples. */
static void add_samples(struct copying *copying)
{
    const struct row_set *set = &copying->run->profile->sets[ROWS_SAMPLES];
    const struct sample_row *all = set->rows;
    FOR_EACH_ROW (timeline_sample_row, bin, copying->part, ROWS_TIMELINE_SAMPLES) {
        if (bin->rest)
            continue;
        size_t at =
            first_not_before(&bin->stack, all, set->count, sizeof *all, stack_against_sample);
        bool is_placed = bin->stack != UNKNOWN && at < set->count && all[at].stack == bin->stack;
        profile_add(copying->part, ROWS_SAMPLES,
                    &(struct sample_row){bin->stack, state_names[THREAD_USEFUL].name,
                                         is_placed ? all[at].region_module : NULL,
                                         is_placed ? all[at].region_offset : UNKNOWN, bin->rank,
                                         bin->thread, UNKNOWN, bin->time_ns, UNKNOWN, UNKNOWN,
                                         UNKNOWN});
    }
    struct sampling_row *method = copying->part->sets[ROWS_SAMPLING].rows;
    if (copying->part->sets[ROWS_SAMPLING].count)
        method->event = NULL;
}

void stretch_add_places(struct profile *part, const struct analysis *run)
{
    struct copying copying = {part, run, {0}};
    add_mpi_calls(&copying);
    add_mpi_waits(&copying);
    add_io_sites(&copying);
    add_samples(&copying);
    add_constructs(&copying);
    add_parallel_regions(&copying);
    profile_normalize(part);
    part->out_of_memory |= copying.arena.out_of_memory;
    arena_release(&copying.arena);
}

static int region_against_visit(const void *region, const void *visit)
{
    return figure_order(*(const int64_t *)region,
                        ((const struct named_region_thread_row *)visit)->region);
}

/* A region's rows are in the order of what they serve, so the last has a worker's if any has. */
int64_t served_by_workers(const struct profile *run, int64_t region)
{
    const struct row_set *set = &run->sets[ROWS_NAMED_REGION_THREADS];
    const struct named_region_thread_row *rows = set->rows;
    size_t end = first_not_before(&(int64_t){region + 1}, rows, set->count, sizeof *rows,
                                  region_against_visit);
    return end > 0 && rows[end - 1].region == region ? rows[end - 1].served : UNKNOWN;
}

void stretch_analyse_regions(struct analysis *analysis)
{
    static const enum thread_state states[] = {THREAD_USEFUL, THREAD_MPI, THREAD_UNKNOWN};
    struct arena *arena = &analysis->arena;
    const struct profile *part = analysis->timeline.profile;
    size_t most = part ? part->sets[ROWS_TIMELINE_REGIONS].count : 0, count = 0;
    struct profile *regions = arena_array(arena, 1, sizeof *regions);
    struct named_region_thread_row *visits = arena_array(arena, most, sizeof *visits);
    struct thread_state_row *times = arena_array(arena, COUNT_OF(states) * most, sizeof *times);
    if (most == 0 || arena->out_of_memory)
        return;
    FOR_EACH_ROW (timeline_region_row, bin, part, ROWS_TIMELINE_REGIONS) {
        if (bin->region == UNKNOWN || bin->region == INT64_MAX)
            continue;
        int64_t served =
            bin->thread == 0
                ? UNKNOWN
                : served_by_workers(analysis->stretch.run->timeline.profile, bin->region);
        wide_int state_ns[] = {bin->useful_ns, bin->mpi_ns,
                               figure_max(bin->time_ns - bin->useful_ns - bin->mpi_ns, 0)};
        for (size_t index = 0; index < COUNT_OF(states); index++)
            times[COUNT_OF(states) * count + index] = (struct thread_state_row){
                bin->rank,      bin->thread, bin->region, served, state_names[states[index]].name,
                state_ns[index]};
        visits[count++] = (struct named_region_thread_row){
            bin->region, served, bin->rank, bin->thread, bin->calls, .folded = INT64_MAX};
    }
    *regions = *analysis->profile;
    regions->sets[ROWS_NAMED_REGION_THREADS] = (struct row_set){visits, count, count};
    regions->sets[ROWS_THREAD_STATES] = (struct row_set){times, .count = COUNT_OF(states) * count};
    analysis->named_regions = named_regions_analyse(regions, &analysis->samples.code, arena);
}
