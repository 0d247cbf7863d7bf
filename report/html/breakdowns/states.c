/* The breakdowns of threads' time: by state, and by named region. */
#include "report/analysis/time/stretch_places.h"
#include "report/html/breakdowns/breakdown.h"

ROW_FUNCTION(describe_state, const struct breakdown_item *item)
{
    PUT(row, "name", "State", TEXT(item->name));
    PUT(row, "time_s", "Time", TIME(0));
}
ITEM_ROWS(describe_state)

static void add_states(struct breakdown *breakdown, struct origin origin,
                       const struct named_summary *region, const wide_int *state_ns)
{
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        if (state_ns[state] > 0)
            breakdown_add_under(
                breakdown,
                breakdown_item(breakdown,
                               (struct breakdown_item){.name = state_names[state].label}),
                origin, region, FIGURES(state_ns[state]));
}

static void add_threads(struct breakdown *breakdown, const struct thread_summary *threads,
                        size_t count, const struct named_summary *region)
{
    for (size_t index = 0; index < count; index++)
        add_states(breakdown, OF_THREAD(threads[index].row->rank, threads[index].row->thread),
                   region, threads[index].time.state_ns);
}

static void gather_states(struct breakdown *breakdown)
{
    const struct analysis *run = breakdown->run;
    add_threads(breakdown, run->job.by_thread, run->job.thread_count, NULL);
    for (size_t index = 0; index < run->named_regions.count; index++) {
        const struct named_summary *region = run->named_regions.items[index];
        add_threads(breakdown, region->threads, region->thread_count, region);
    }
}

/* For thread 0 and for the others, of each rank in each fine bin. */
static void add_bins(struct breakdown *breakdown,
                     void (*add)(struct breakdown *, struct origin, const wide_int *state_ns))
{
    const struct scope *scope = breakdown->scope;
    const struct timeline *timeline = &breakdown->run->timeline;
    for (size_t rank = 0; rank < scope->rank_count; rank++)
        for (size_t index = 0; index < timeline->bin_count; index++) {
            const struct timeline_bin *bin = &scope->ranks[rank].bins[index];
            struct origin origin = {scope->ranks[rank].summary->row->rank, 0, UNKNOWN,
                                    timeline_edge_ns(timeline, index)};
            add(breakdown, origin, bin->main_ns);
            wide_int others_ns[TIME_STATE_COUNT];
            for (int state = 0; state < TIME_STATE_COUNT; state++)
                others_ns[state] = bin->state_ns[state] - bin->main_ns[state];
            origin.thread = UNKNOWN;
            add(breakdown, origin, others_ns);
        }
}

static void add_each_state(struct breakdown *breakdown, struct origin origin,
                           const wide_int *state_ns)
{
    add_states(breakdown, origin, NULL, state_ns);
}

static void gather_steps(struct breakdown *breakdown)
{
    add_bins(breakdown, add_each_state);
}

ROW_FUNCTION(describe_totals, const struct breakdown_item *item)
{
    (void)item;
    PUT(row, "measured_s", "Measured", TIME(0));
    PUT(row, "useful_s", "Useful work", TIME(0));
}
ITEM_ROWS(describe_totals)

static void add_totals(struct breakdown *breakdown, struct origin origin, const wide_int *state_ns)
{
    wide_int measured_ns = states_sum_ns(state_ns, ALL_STATES);
    if (measured_ns > 0)
        breakdown_add(breakdown, breakdown_item(breakdown, (struct breakdown_item){.name = NULL}),
                      origin, FIGURES(measured_ns, state_ns[THREAD_USEFUL]));
}

/* What the times of a stretch's sites and code are shares of. */
static void gather_totals(struct breakdown *breakdown)
{
    add_bins(breakdown, add_totals);
}

ROW_FUNCTION(describe_region, const struct breakdown_item *item)
{
    PUT(row, "name", "Region", NAME(item->name), .role = CELL_KEY);
    PUT(row, "time_s", "Time", TIME(0), .role = CELL_COST);
    PUT(row, "calls", "Calls", COUNT(0));
}
ITEM_ROWS(describe_region)

/* Under a region's name are the region itself and those within it. */
static void add_to_region(struct breakdown *breakdown, const struct region_node *node,
                          struct origin origin, const wide_int *figures)
{
    origin.region = node->row->region;
    breakdown_add(breakdown,
                  breakdown_item(breakdown, (struct breakdown_item){.name = node->summary->name}),
                  origin, figures);
}

static void add_visits(struct breakdown *breakdown, struct origin origin, int64_t served,
                       wide_int time_ns, wide_int calls)
{
    const struct region_tree *tree = &breakdown->run->named_regions.tree;
    const struct region_node *own = region_tree_find(tree, origin.region);
    if (own && own->summary && calls > 0)
        add_to_region(breakdown, own, origin, FIGURES(0, calls));
    FOR_EACH_NAME_AROUND (node, tree, origin.region)
        if (time_ns > 0 && region_was_begun(tree, node, served))
            add_to_region(breakdown, node, origin, FIGURES(time_ns));
}

static void gather_regions(struct breakdown *breakdown)
{
    FOR_EACH_ROW (thread_state_row, row, breakdown->profile, ROWS_THREAD_STATES)
        add_visits(breakdown, IN_REGION(row), row->served, row->time_ns, 0);
    FOR_EACH_ROW (named_region_thread_row, row, breakdown->profile, ROWS_NAMED_REGION_THREADS)
        add_visits(breakdown, (struct origin){row->rank, row->thread, row->region, UNKNOWN},
                   row->served, 0, row->calls);
}

static void gather_region_bins(struct breakdown *breakdown)
{
    FOR_EACH_ROW (timeline_region_row, row, breakdown->profile, ROWS_TIMELINE_REGIONS)
        add_visits(breakdown, (struct origin){row->rank, row->thread, row->region, row->start_ns},
                   row->thread == 0 ? UNKNOWN : served_by_workers(breakdown->profile, row->region),
                   row->time_ns, row->calls);
}

const struct breakdown_form state_forms[] = {
    {"states", "States", AXIS_RUN, gather_states, describe_state_rows, 1, .has_regions = true,
     .is_whole = true},
    {"states", "States", AXIS_STEP, gather_steps, describe_state_rows, 1, .is_whole = true},
    {"totals", "Totals", AXIS_BIN, gather_totals, describe_totals_rows, 2, .is_whole = true},
    {"region_tree", "Named regions", AXIS_RUN, gather_regions, describe_region_rows, 2,
     .has_regions = true},
    {"region_tree", "Named regions", AXIS_BIN, gather_region_bins, describe_region_rows, 2,
     .has_regions = true},
    {.path = NULL},
};
