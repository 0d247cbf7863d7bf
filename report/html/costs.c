#include "report/html/costs.h"

#include "common/sources/io/rows.h"
#include "report/analysis/time/stretch_places.h"
#include "report/base/figures.h"

/* Each array has a running sum for every edge of the bins, so a span's figure is a difference. */

/* A rank's thread 0, or all its others. */
struct thread_sums {
    int64_t rank, is_first;
    double *measured_ns, *useful_ns, *sampled_ns;
};

struct figure_sums {
    struct cost *cost;
    int64_t figure;
    const struct thread_sums *thread; /* NULL unless it is of samples */
    double *before;
};

/* The rank, thread and bin that a row is of. */
struct origin {
    int64_t rank, thread, start_ns;
};
#define ORIGIN_OF(row) ((struct origin){(row)->rank, (row)->thread, (row)->start_ns})

static bool is_in_scope(const struct binned_costs *all, struct origin origin)
{
    struct selection wanted = all->scope->selection;
    return (wanted.rank == UNKNOWN || wanted.rank == origin.rank) &&
           (wanted.thread == UNKNOWN || wanted.thread == origin.thread);
}

static void add_at(const struct binned_costs *all, double **before, int64_t start_ns,
                   wide_int figure)
{
    if (!*before)
        *before = arena_array(all->arena, all->bin_count + 1, sizeof **before);
    if (!*before || start_ns < 0 || figure <= 0)
        return;
    for (size_t edge = (size_t)(start_ns / all->bin_ns) + 1; edge <= all->bin_count; edge++)
        (*before)[edge] += (double)figure;
}

static double sum_in(const double *before, struct bin_range bins)
{
    return before ? before[bins.end] - before[bins.first] : 0;
}

static struct thread_sums *thread_at(struct binned_costs *all, struct origin origin)
{
    return catalogue_item(&all->threads,
                          &(struct thread_sums){origin.rank, .is_first = origin.thread == 0});
}

static void add_figure(struct binned_costs *all, struct figure_sums key, struct origin origin,
                       wide_int figure)
{
    struct figure_sums *sums =
        key.cost && is_in_scope(all, origin) ? catalogue_item(&all->sums, &key) : NULL;
    if (sums)
        add_at(all, &sums->before, origin.start_ns, figure);
}

static void add_figures(struct binned_costs *all, struct cost example, struct origin origin,
                        const wide_int figures[COST_FIGURE_COUNT])
{
    struct cost *cost = catalogue_item(&all->costs, &example);
    for (int figure = 0; figure < COST_FIGURE_COUNT; figure++)
        if (figures[figure] > 0)
            add_figure(all, (struct figure_sums){cost, .figure = figure}, origin, figures[figure]);
}

static void add_states(struct binned_costs *all, struct origin origin, wide_int measured_ns,
                       wide_int useful_ns)
{
    struct thread_sums *thread = is_in_scope(all, origin) ? thread_at(all, origin) : NULL;
    if (!thread)
        return;
    add_at(all, &thread->measured_ns, origin.start_ns, measured_ns);
    add_at(all, &thread->useful_ns, origin.start_ns, useful_ns);
}

static void gather_states(struct binned_costs *all, const struct rank_timeline *rank)
{
    const struct timeline *timeline = &all->scope->run->timeline;
    for (size_t index = 0; index < timeline->bin_count; index++) {
        const struct timeline_bin *bin = &rank->bins[index];
        struct origin origin = {rank->summary->row->rank, 0, timeline_edge_ns(timeline, index)};
        wide_int first_ns = states_sum_ns(bin->main_ns, ALL_STATES);
        add_states(all, origin, first_ns, bin->main_ns[THREAD_USEFUL]);
        origin.thread = UNKNOWN;
        add_states(all, origin, states_sum_ns(bin->state_ns, ALL_STATES) - first_ns,
                   bin->state_ns[THREAD_USEFUL] - bin->main_ns[THREAD_USEFUL]);
    }
}

static void gather_functions(struct binned_costs *all)
{
    const struct analysis *run = all->scope->run;
    FOR_EACH_ROW (timeline_sample_row, row, run->timeline.profile, ROWS_TIMELINE_SAMPLES) {
        struct thread_sums *thread = row->rest ? NULL : thread_at(all, ORIGIN_OF(row));
        if (!thread)
            continue;
        const struct call_path *path = code_listed_path(&run->samples.code, row->stack);
        struct cost *cost = catalogue_item(
            &all->costs,
            &(struct cost){OF_FUNCTION, .function = path ? path->line->function : NULL});
        add_at(all, &thread->sampled_ns, row->start_ns, row->time_ns);
        add_figure(all, (struct figure_sums){cost, COST_TIME, .thread = thread}, ORIGIN_OF(row),
                   row->time_ns);
    }
}

static void gather_regions(struct binned_costs *all)
{
    const struct profile *profile = all->scope->run->timeline.profile;
    const struct region_tree *tree = &all->scope->run->named_regions.tree;
    FOR_EACH_ROW (timeline_region_row, row, profile, ROWS_TIMELINE_REGIONS) {
        const struct region_node *own = region_tree_find(tree, row->region);
        if (!own || !own->summary)
            continue;
        int64_t served = row->thread == 0 ? UNKNOWN : served_by_workers(profile, row->region);
        add_figures(all, (struct cost){OF_REGION, .region = own->summary}, ORIGIN_OF(row),
                    (wide_int[COST_FIGURE_COUNT]){[COST_CALLS] = row->calls});
        FOR_EACH_NAME_AROUND (node, tree, row->region)
            if (region_was_begun(tree, node, served))
                add_figures(all, (struct cost){OF_REGION, .region = node->summary}, ORIGIN_OF(row),
                            (wide_int[COST_FIGURE_COUNT]){[COST_TIME] = row->time_ns});
    }
}

/* `whole` is the site's sum over the run, or NULL. */
static void add_mpi_call(struct binned_costs *all, const struct member *bin, const void *whole)
{
    const struct timeline_mpi_call_row *row = bin->row;
    const struct mpi_call_row *site = whole;
    add_figures(all,
                (struct cost){OF_MPI_SITE, .site = bin->key,
                              .estimated = !site || site->timed_calls < site->calls},
                ORIGIN_OF(row),
                (wide_int[]){row->time_ns, row->calls, row->bytes_received, row->bytes_sent});
}

static void add_construct(struct binned_costs *all, const struct member *bin, const void *whole)
{
    const struct timeline_construct_row *row = bin->row;
    const struct construct_row *construct = whole;
    add_figures(all,
                (struct cost){OF_CONSTRUCT, .site = bin->key,
                              .estimated = construct && construct->estimated > 0},
                ORIGIN_OF(row), (wide_int[]){row->time_ns, row->count, row->wait_ns, row->work_ns});
}

static void add_io_call(struct binned_costs *all, const struct member *bin, const void *whole)
{
    const struct timeline_io_site_row *row = bin->row;
    const struct io_site_row *site = whole;
    add_figures(all,
                (struct cost){OF_IO_SITE, .site = bin->key,
                              .estimated = !site || site->timed_calls < site->calls},
                ORIGIN_OF(row),
                (wide_int[]){row->time_ns, row->calls, row->bytes_read, row->bytes_written});
}

static void gather_sites(struct binned_costs *all, enum row_kind of_bins, enum row_kind of_run,
                         void (*add)(struct binned_costs *, const struct member *, const void *))
{
    const struct analysis *run = all->scope->run;
    struct groups in_bins = groups_gather(run->timeline.profile, of_bins, true, all->arena);
    struct groups in_run = groups_gather(run->profile, of_run, true, all->arena);
    FOR_EACH_GROUP (site, in_bins) {
        const struct group *whole = groups_find(&in_run, site->key);
        for (size_t index = 0; index < site->count; index++)
            add(all, &(struct member){site->key, .row = site->members[index].row},
                whole ? whole->sum : NULL);
    }
}

void costs_gather(struct binned_costs *all, const struct scope *scope, struct arena *arena)
{
    const struct timeline *timeline = &scope->run->timeline;
    int64_t bin_ns = coarse_bin_ns(timeline);
    *all = (struct binned_costs){scope,
                                 bin_ns,
                                 (size_t)((timeline->end_ns - 1) / bin_ns + 1),
                                 CATALOGUE_OF(struct cost, estimated, arena),
                                 CATALOGUE_OF(struct figure_sums, before, arena),
                                 CATALOGUE_OF(struct thread_sums, measured_ns, arena),
                                 arena};
    for (size_t index = 0; index < scope->rank_count; index++)
        gather_states(all, &scope->ranks[index]);
    gather_functions(all);
    gather_regions(all);
    gather_sites(all, ROWS_TIMELINE_MPI_CALLS, ROWS_MPI_CALLS, add_mpi_call);
    gather_sites(all, ROWS_TIMELINE_CONSTRUCTS, ROWS_CONSTRUCTS, add_construct);
    gather_sites(all, ROWS_TIMELINE_IO_SITES, ROWS_IO_SITES, add_io_call);
    catalogue_close(&all->costs, NULL);
    catalogue_close(&all->sums, NULL);
    catalogue_close(&all->threads, NULL);
}

/* As in useful_limit.h, a thread's samples stand for no more than its useful time. */
static double scale_of(const struct thread_sums *thread, struct bin_range bins)
{
    double useful_ns = sum_in(thread->useful_ns, bins);
    double sampled_ns = sum_in(thread->sampled_ns, bins);
    return sampled_ns > useful_ns ? useful_ns / sampled_ns : 1;
}

static void list_if_costly(struct costliest *costliest, const struct cost *cost)
{
    struct cost *items = costliest->items[cost->kind];
    size_t *count = &costliest->counts[cost->kind], place = *count;
    for (; place > 0 && items[place - 1].figures[COST_TIME] < cost->figures[COST_TIME]; place--)
        if (place < LISTED_COSTS)
            items[place] = items[place - 1];
    if (place < LISTED_COSTS)
        items[place] = *cost;
    *count += *count < LISTED_COSTS;
}

void costs_in_span(struct binned_costs *all, struct span span, struct costliest *costliest)
{
    struct bin_range bins = {(size_t)(span.from_ns / all->bin_ns),
                             (size_t)((span.to_ns - 1) / all->bin_ns + 1)};
    double measured_ns = 0;
    for (size_t index = 0; index < all->threads.count; index++)
        measured_ns += sum_in(((struct thread_sums *)all->threads.items[index])->measured_ns, bins);
    for (size_t index = 0; index < all->sums.count; index++) {
        const struct figure_sums *sums = all->sums.items[index];
        sums->cost->figures[sums->figure] +=
            sum_in(sums->before, bins) * (sums->thread ? scale_of(sums->thread, bins) : 1);
    }
    *costliest = (struct costliest){.measured_ns = figure_of(measured_ns)};
    for (size_t index = 0; index < all->costs.count; index++) {
        struct cost *cost = all->costs.items[index];
        if (cost->figures[COST_TIME] > measured_ns / 1000)
            list_if_costly(costliest, cost);
        memset(cost->figures, 0, sizeof cost->figures);
    }
}
