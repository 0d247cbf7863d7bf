#include "report/analysis/named/regions.h"

#include "report/analysis/mpi_calls.h"
#include "report/base/figures.h"

/* `part` has the row's keys, kind and time. */
static void add_part(struct catalogue *parts, const struct region_tree *tree, int64_t region,
                     struct region_part part, const void *row)
{
    static const enum row_kind row_kinds[PART_KIND_COUNT] = {[PART_MPI_SITE] = ROWS_MPI_CALLS,
                                                             [PART_CONSTRUCT] = ROWS_CONSTRUCTS,
                                                             [PART_FUNCTION] = ROWS_SAMPLES};
    FOR_EACH_NAME_AROUND (node, tree, region) {
        struct region_part *sum =
            catalogue_item(parts, &(struct region_part){node->summary, part.name, part.place,
                                                        part.function, .kind = part.kind});
        if (!sum)
            return;
        figure_add(&sum->time_ns, part.time_ns);
        row_accumulate(tree->profile->schemas[row_kinds[part.kind]], &sum->sum, row);
    }
}

static void gather_parts(struct catalogue *parts, const struct region_tree *tree,
                         const struct code *code)
{
    const struct profile *profile = tree->profile;
    FOR_EACH_ROW (mpi_call_row, row, profile, ROWS_MPI_CALLS)
        if (!mpi_function_is_outside_run(row->name))
            add_part(parts, tree, row->named_region,
                     (struct region_part){NULL, row->name,
                                          place_of(profile, row->module, row->offset), NULL,
                                          PART_MPI_SITE, .time_ns = row->time_ns},
                     row);
    FOR_EACH_ROW (construct_row, row, profile, ROWS_CONSTRUCTS)
        if (row->before_init != 1)
            add_part(parts, tree, row->named_region,
                     (struct region_part){NULL, row->kind,
                                          place_of(profile, row->module, row->offset), NULL,
                                          PART_CONSTRUCT, .time_ns = row->time_ns},
                     row);
    FOR_EACH_ROW (sample_row, row, profile, ROWS_SAMPLES) {
        if (state_named(row->state) != SAMPLE_USEFUL || !(row->samples || row->time_ns))
            continue;
        const struct call_path *path = code_listed_path(code, row->stack);
        add_part(parts, tree, row->named_region,
                 (struct region_part){NULL, NULL, UNKNOWN_PLACE, path ? path->line->function : NULL,
                                      PART_FUNCTION, .time_ns = row->time_ns},
                 row);
    }
}

static int part_order(const void *left, const void *right)
{
    const struct region_part *a = left, *b = right;
    int order = name_order(a->region->name, b->region->name);
    order = order ? order : figure_order(a->kind, b->kind);
    order = order ? order : figure_order(b->time_ns, a->time_ns);
    order = order ? order : name_order(a->name, b->name);
    order = order ? order : place_order(&a->place, &b->place);
    return order ? order : code_function_order(a->function, b->function);
}

/* Gives each summary that the tree points to its MPI sites, constructs and sampled functions. */
static void region_parts_analyse(const struct region_tree *tree, const struct code *code,
                                 struct arena *arena)
{
    if (tree->count == 0)
        return;
    struct catalogue all = CATALOGUE_OF(struct region_part, kind, arena);
    gather_parts(&all, tree, code);
    catalogue_close(&all, part_order);

    struct region_part **parts = (struct region_part **)all.items;
    for (size_t index = 0; index < all.count; index++) {
        struct region_parts *list = &parts[index]->region->parts[parts[index]->kind];
        if (list->count++ == 0)
            list->items = &parts[index];
    }
}

/* One thread's time under one name. */
struct share {
    struct named_summary *region;
    struct thread_summary thread; /* its row is part of the key */
    wide_int begun_ns;            /* the part that is not a worker's service */
    bool serial;
};

static struct share *share_of(struct catalogue *shares, struct named_summary *region,
                              const struct thread_row *thread)
{
    return catalogue_item(shares,
                          &(struct share){region, .thread = {thread, .weight = 1,
                                                             .counts = thread_has_ledger(thread)}});
}

static const struct thread_row *thread_of(const struct profile *profile, int64_t rank,
                                          int64_t thread)
{
    return profile_find(profile, ROWS_THREADS,
                        &(struct thread_row){.rank = rank, .thread = thread});
}

static void gather_visits(const struct region_tree *tree, struct catalogue *shares)
{
    FOR_EACH_ROW (named_region_thread_row, row, tree->profile, ROWS_NAMED_REGION_THREADS)
        FOR_EACH_NAME_AROUND (node, tree, row->region) {
            const struct thread_row *thread = thread_of(tree->profile, row->rank, row->thread);
            struct share *share = share_of(shares, node->summary, thread);
            if (!share)
                return;
            wide_int weight = figure_min(row->folded, thread_weight(thread));
            share->thread.weight = (int64_t)figure_max(share->thread.weight, weight);
            share->serial |= row->serial == 1 && node->row->region == row->region;
        }
}

static void gather_states(const struct region_tree *tree, struct catalogue *shares)
{
    FOR_EACH_ROW (thread_state_row, row, tree->profile, ROWS_THREAD_STATES)
        FOR_EACH_NAME_AROUND (node, tree, row->named_region) {
            struct share *share =
                share_of(shares, node->summary, thread_of(tree->profile, row->rank, row->thread));
            if (!share)
                return;
            time_split_add_state(&share->thread.time, state_named(row->state), row->time_ns);
            if (region_was_begun(tree, node, row->served))
                figure_add(&share->begun_ns, row->time_ns);
        }
}

/* As in the whole job, a rank's workers stand idle during its serial code. */
static void add_idle_workers(const struct profile *profile, struct catalogue *shares,
                             const struct share *opener)
{
    const struct thread_row *first = profile->sets[ROWS_THREADS].rows;
    const struct thread_row *end = first + profile->sets[ROWS_THREADS].count;
    const struct thread_row *thread = opener->thread.row;
    int64_t rank = thread->rank, ranks = opener->thread.weight;
    while (thread > first && thread[-1].rank == rank)
        thread--;
    for (; thread < end && thread->rank == rank; thread++) {
        bool is_worker = strcmp(thread->role, "openmp") == 0;
        struct share *share = is_worker ? share_of(shares, opener->region, thread) : NULL;
        if (!share || share == opener)
            continue;
        struct thread_summary *worker = &share->thread;
        wide_int weight = figure_min(thread_weight(thread), ranks);
        wide_int idle_ns =
            figure_max(opener->begun_ns / ranks * weight - worker->time.measured_ns, 0);
        worker->weight = (int64_t)figure_max(worker->weight, weight);
        time_split_add_state(&worker->time, THREAD_IDLE, idle_ns);
    }
}

static int by_region_and_thread(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    int order = name_order(a->region->name, b->region->name);
    return order ? order : (a->thread.row > b->thread.row) - (a->thread.row < b->thread.row);
}

/* Of folded ranks, only `ranks` took part. */
static void add_rank(struct named_summary *region, int64_t rank, int64_t ranks, wide_int begun_ns)
{
    bool is_folded = rank == OTHER_RANKS;
    spread_add_rank_figure(&region->over_ranks, &(struct rank_row){rank, .folded = ranks},
                           begun_ns);
    region->over_ranks.min_is_bound = region->over_ranks.max_is_bound = is_folded;
    region->efficiency_estimated = is_folded;
}

static void summarise(const struct profile *profile, struct share *const *shares, size_t count,
                      state_set measured, struct arena *arena)
{
    struct named_summary *region = shares[0]->region;
    struct rank_summary *ranks = arena_array(arena, count, sizeof *ranks);
    region->threads = arena_array(arena, count, sizeof *region->threads);
    if (!ranks || !region->threads)
        return;
    size_t rank_count = 0;
    for (size_t index = 0; index < count;) {
        int64_t rank = shares[index]->thread.row->rank, weight = 1;
        struct rank_summary *summary = &ranks[rank_count++];
        summary->row = profile_find(profile, ROWS_RANKS, &(struct rank_row){.rank = rank});
        summary->by_thread = &region->threads[index];
        wide_int begun_ns = 0;
        for (; index < count && shares[index]->thread.row->rank == rank; index++) {
            const struct thread_summary *thread = &shares[index]->thread;
            time_split_add(&region->split, &thread->time);
            figure_add(&begun_ns, shares[index]->begun_ns);
            weight = (int64_t)figure_max(weight, thread->weight);
            region->threads[region->thread_count++] = *thread;
            summary->thread_count++;
        }
        add_rank(region, rank, weight, begun_ns);
    }
    region->efficiency = efficiency_of(ranks, rank_count, measured, arena);
}

/* Gives each such summary its threads' time in each state, and from that its efficiency. */
static void region_threads_analyse(const struct region_tree *tree, struct arena *arena)
{
    struct catalogue catalogue = CATALOGUE_OF(struct share, thread.weight, arena);
    gather_visits(tree, &catalogue);
    gather_states(tree, &catalogue);
    for (size_t index = 0, gathered = catalogue.count; index < gathered; index++)
        if (((struct share *)catalogue.items[index])->serial)
            add_idle_workers(tree->profile, &catalogue, catalogue.items[index]);
    catalogue_close(&catalogue, by_region_and_thread);

    struct share **shares = (struct share **)catalogue.items;
    state_set measured = profile_measured_states(tree->profile);
    for (size_t first = 0, end = 0; first < catalogue.count; first = end) {
        while (end < catalogue.count && shares[end]->region == shares[first]->region)
            end++;
        summarise(tree->profile, shares + first, end - first, measured, arena);
    }
}

static void add_node(struct region_times *sum, const struct region_node *node)
{
    figure_add(&sum->calls, node->times.calls);
    figure_add(&sum->self_ns, node->times.self_ns);
    if (node->repeats)
        return;
    figure_add(&sum->time_ns, node->times.time_ns);
    figure_add(&sum->before_init_ns, node->times.before_init_ns);
}

static int longest_first(const void *left, const void *right)
{
    const struct named_summary *a = left, *b = right;
    int order = figure_order(b->times.time_ns, a->times.time_ns);
    return order ? order : name_order(a->name, b->name);
}

struct named_regions named_regions_analyse(const struct profile *profile, const struct code *code,
                                           struct arena *arena)
{
    struct region_tree tree = region_tree_build(profile, arena);
    struct catalogue names = CATALOGUE_OF(struct named_summary, times, arena);
    for (size_t index = 0; index < tree.count; index++) {
        struct region_node *node = tree.nodes[index];
        node->summary = catalogue_item(&names, &(struct named_summary){.name = node->row->name});
        if (!node->summary)
            continue;
        add_node(&node->summary->times, node);
        for (int factor = 0; factor < EFFICIENCY_FACTOR_COUNT; factor++)
            node->summary->efficiency.factors[factor] = -1;
    }
    catalogue_close(&names, longest_first);
    if (!arena->out_of_memory) {
        region_threads_analyse(&tree, arena);
        region_parts_analyse(&tree, code, arena);
    }
    return (struct named_regions){tree, (struct named_summary **)names.items, names.count};
}
