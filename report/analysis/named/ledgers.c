/* Gives each named region a ledger for each thread, and from those its efficiency. */
#include "report/analysis/named/regions.h"
#include "report/base/figures.h"

/* One thread's time under one name. */
struct share {
    struct named_summary *region;
    int64_t rank;
    int64_t thread;

    struct thread_row ledger;
    wide_int begun_ns; /* the part that is not a worker's service */
    bool serial;
};

static struct thread_row empty_ledger(const struct thread_row *thread)
{
    return (struct thread_row){.rank = thread->rank,
                               .thread = thread->thread,
                               .role = thread->role,
                               .cpu_ns = UNKNOWN,
                               .minor_faults = UNKNOWN,
                               .major_faults = UNKNOWN,
                               .voluntary_switches = UNKNOWN,
                               .involuntary_switches = UNKNOWN,
                               .folded = UNKNOWN};
}

static struct share *share_of(struct catalogue *shares, struct named_summary *region,
                              const struct thread_row *thread)
{
    return catalogue_item(shares, &(struct share){region, thread->rank, thread->thread,
                                                  .ledger = empty_ledger(thread)});
}

static void add_row(struct share *share, const struct named_region_thread_row *row,
                    const struct thread_row *thread)
{
    figure_add(&share->ledger.useful_ns, row->useful_ns);
    figure_add(&share->ledger.mpi_ns, row->mpi_ns);
    figure_add(&share->ledger.openmp_wait_ns, row->openmp_wait_ns);
    figure_add(&share->ledger.openmp_overhead_ns, row->openmp_overhead_ns);
    share->ledger.folded =
        (int64_t)figure_max(share->ledger.folded, figure_min(row->folded, thread->folded));
}

static void gather_shares(const struct region_tree *tree, struct catalogue *shares)
{
    FOR_EACH_ROW (named_region_thread_row, row, tree->profile, ROWS_NAMED_REGION_THREADS) {
        const struct thread_row *thread =
            profile_find(tree->profile, ROWS_THREADS,
                         &(struct thread_row){.rank = row->rank, .thread = row->thread});
        FOR_EACH_NAME_AROUND (node, tree, row->region) {
            struct share *share = share_of(shares, node->summary, thread);
            if (!share)
                return;
            add_row(share, row, thread);
            if (region_was_begun_by(tree, node, row))
                figure_add(&share->begun_ns, region_row_ns(row));
            share->serial |= row->serial == 1 && node->row->region == row->region;
        }
    }
}

/* As in the whole job, a rank's workers stand idle during its serial code. */
static void add_idle_workers(const struct profile *profile, struct catalogue *shares,
                             const struct share *opener)
{
    const struct thread_row *first = profile->sets[ROWS_THREADS].rows;
    const struct thread_row *end = first + profile->sets[ROWS_THREADS].count;
    const struct thread_row *thread =
        profile_find(profile, ROWS_THREADS,
                     &(struct thread_row){.rank = opener->rank, .thread = opener->thread});
    while (thread > first && thread[-1].rank == opener->rank)
        thread--;
    wide_int ranks = figure_max(thread_weight(&opener->ledger), 1);
    for (; thread < end && thread->rank == opener->rank; thread++) {
        bool is_worker = strcmp(thread->role, "openmp") == 0;
        struct share *worker = is_worker ? share_of(shares, opener->region, thread) : NULL;
        if (!worker || worker == opener)
            continue;
        wide_int weight = figure_min(thread_weight(thread), ranks);
        wide_int busy_ns = time_split_of(&worker->ledger).measured_ns;
        worker->ledger.folded = (int64_t)figure_max(worker->ledger.folded, weight);
        figure_add(&worker->ledger.idle_ns,
                   figure_max(opener->begun_ns / ranks * weight - busy_ns, 0));
    }
}

static int by_region_and_thread(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    int order = name_order(a->region->name, b->region->name);
    order = order ? order : figure_order(a->rank, b->rank);
    return order ? order : figure_order(a->thread, b->thread);
}

static void add_rank(struct named_summary *region, const struct rank_row *rank, wide_int begun_ns)
{
    bool is_folded = rank->rank == OTHER_RANKS;
    spread_add_rank_figure(&region->over_ranks, rank, begun_ns);
    region->over_ranks.min_is_bound = region->over_ranks.max_is_bound = is_folded;
    region->efficiency_estimated = is_folded;
}

static void summarise(const struct profile *profile, struct share *const *shares, size_t count,
                      struct arena *arena)
{
    struct named_summary *region = shares[0]->region;
    struct rank_row *ranks = arena_array(arena, count, sizeof *ranks);
    region->threads = arena_array(arena, count, sizeof *region->threads);
    if (!ranks || !region->threads)
        return;
    size_t rank_count = 0;
    for (size_t index = 0; index < count;) {
        struct rank_row *rank = &ranks[rank_count++];
        *rank = *(const struct rank_row *)profile_find(
            profile, ROWS_RANKS, &(struct rank_row){.rank = shares[index]->rank});
        rank->folded = 1;
        wide_int begun_ns = 0;
        for (; index < count && shares[index]->rank == rank->rank; index++) {
            const struct thread_row *ledger = &shares[index]->ledger;
            struct time_split time = time_split_of(ledger);
            for (int state = 0; state < TIME_STATE_COUNT; state++)
                figure_add(&region->split.state_ns[state], time.state_ns[state]);
            figure_add(&region->split.measured_ns, time.measured_ns);
            figure_add(&begun_ns, shares[index]->begun_ns);
            rank->folded = (int64_t)figure_max(rank->folded, ledger->folded);
            region->threads[region->thread_count++] = *ledger;
        }
        add_rank(region, rank, begun_ns);
    }
    region->efficiency = efficiency_of(ranks, rank_count, region->threads, count, arena);
}

void region_ledgers_analyse(const struct region_tree *tree, struct arena *arena)
{
    for (size_t index = 0; index < tree->count; index++)
        for (int factor = 0; factor < EFFICIENCY_FACTOR_COUNT; factor++)
            tree->nodes[index]->summary->efficiency.factors[factor] = -1;

    struct catalogue catalogue = CATALOGUE_OF(struct share, ledger, arena);
    gather_shares(tree, &catalogue);
    for (size_t index = 0, gathered = catalogue.count; index < gathered; index++)
        if (((struct share *)catalogue.items[index])->serial)
            add_idle_workers(tree->profile, &catalogue, catalogue.items[index]);
    catalogue_close(&catalogue, by_region_and_thread);

    struct share **shares = (struct share **)catalogue.items;
    for (size_t first = 0, end = 0; first < catalogue.count; first = end) {
        while (end < catalogue.count && shares[end]->region == shares[first]->region)
            end++;
        summarise(tree->profile, shares + first, end - first, arena);
    }
}
