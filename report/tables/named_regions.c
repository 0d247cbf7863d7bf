/* The regions that the program named: how they nest, how efficient each is, and what is in each. */
#include "report/tables/cells.h"
#include "report/tables/code_cells.h"
#include "report/tables/subjects.h"

enum { TREE_ROWS = 40, NAME_COLUMNS = 32, MOST_INDENTS = 10, PARTS_OF_EACH_KIND = 3 };

#define REGION_NAME(row, name)                                                                     \
    TEXT(name), .role = CELL_KEY, .label = LABEL(row, phrase_keep_ends(name, NAME_COLUMNS))

static void put_times(struct table_row *row, const struct region_times *times)
{
    PUT(row, "calls", "Calls", COUNT(times->calls));
    PUT(row, "time_s", "Time", TIME(times->time_ns), .role = CELL_COST);
    PUT(row, "self_s", "Self", TIME(times->self_ns));
    PUT(row, "before_init_s", "Before MPI_Init", TIME(times->before_init_ns),
        .blank_if_zero = true);
}

ROW_FUNCTION(describe_node, const struct region_node *node)
{
    PUT(row, "name", "Region", REGION_NAME(row, node->row->name), .can_be_cut = true,
        .indent = (unsigned)min_u64((uint64_t)node->depth - 1, MOST_INDENTS));
    PUT(row, "depth", NULL, NUMBER(node->depth - 1));
    put_times(row, &node->times);
}

ROW_FUNCTION(describe_thread, const struct thread_summary *thread)
{
    put_rank_and_thread(row, thread->row->rank, thread->row->thread);
    put_time_split(row, &thread->time);
}

static void put_function_part(struct table_row *row, const struct region_part *part)
{
    static const struct code_function unknown;
    const struct code_function *function = part->function ? part->function : &unknown;
    put_code_name(row, "What", function);
    put_code_home(row, "Where", function);
    put_code_fields(row, function);
    PUT(row, NULL, "Count", COUNT(UNKNOWN));
    PUT(row, "samples", "Samples", COUNT(part->sum.samples.samples));
    PUT(row, "self_s", "Time", TIME(part->time_ns), .role = CELL_COST, .csv_column = "time_s");
    PUT(row, NULL, "Wait", TIME(UNKNOWN));
}

ROW_FUNCTION(describe_part, const struct region_part *part)
{
    if (part->kind == PART_FUNCTION) {
        put_function_part(row, part);
        return;
    }
    const struct mpi_call_row *call = &part->sum.call;
    const struct construct_row *construct = &part->sum.construct;
    bool is_call = part->kind == PART_MPI_SITE;
    bool estimated = is_call ? call->timed_calls < call->calls : construct->estimated > 0;
    PUT(row, is_call ? "name" : "kind", "What", NAME(part->name), .role = CELL_KEY,
        .csv_column = "name");
    put_site(row, "Where", &part->place);
    PUT(row, is_call ? "calls" : "count", "Count", COUNT(is_call ? call->calls : construct->count),
        .csv_column = "calls");
    PUT(row, NULL, "Samples", COUNT(UNKNOWN));
    PUT(row, "time_s", "Time", TIME(part->time_ns), .role = CELL_COST, .estimated = estimated);
    PUT(row, is_call ? NULL : "wait_s", "Wait", TIME(is_call ? UNKNOWN : construct->wait_ns));
    PUT(row, "estimated", NULL, FLAG(estimated));
    if (!is_call)
        return;
    PUT(row, "bytes_sent", NULL, BYTES(call->bytes_sent));
    PUT(row, "bytes_received", NULL, BYTES(call->bytes_received));
}

static const struct {
    const char *field, *kind;
} part_lists[PART_KIND_COUNT] = {
    [PART_MPI_SITE] = {"mpi_sites", "region_mpi_site"},
    [PART_CONSTRUCT] = {"constructs", "region_construct"},
    [PART_FUNCTION] = {"functions", "region_function"},
};

ROW_FUNCTION(describe_region, const struct named_summary *region)
{
    const struct analysis *analysis = row->analysis;
    const struct time_split *job = &analysis->job.time, *own = &region->split;
    PUT(row, "name", "Region", REGION_NAME(row, region->name), .can_be_cut = true);
    PUT(row, NULL, "Thread time", TIME(own->measured_ns));
    PUT(row, NULL, "Of job", SHARE(own->measured_ns, job->measured_ns));
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        if (state_is_in(state, analysis->job.notable_in_ranks))
            PUT(row, NULL, state_names[state].heading,
                SHARE(own->state_ns[state], own->measured_ns));

    /* People get the rest in other tables. */
    size_t rest = row->count;
    put_times(row, &region->times);
    put_spread(row, &region->over_ranks, (struct cell){TIME_SPREAD});
    put_time_split(row, own);
    size_t efficiency = row_open_object(row, "efficiency");
    put_efficiency(row, &region->efficiency, region->efficiency_estimated);
    row_close_object(row, efficiency);
    PUT(row, "efficiency_estimated", NULL, FLAG(region->efficiency_estimated));
    put_counters(row, counters_of_region(&analysis->counters, region->name));
    row_hide_from(row, rest);
    PUT(row, "threads", NULL, LIST(ITEMS(region->threads, region->thread_count, describe_thread)));
    for (int kind = 0; kind < PART_KIND_COUNT; kind++) {
        const struct region_parts *parts = &region->parts[kind];
        if (kind == PART_FUNCTION && !analysis->samples.measured)
            PUT(row, part_lists[kind].field, NULL, NO_OBJECT);
        else
            PUT(row, part_lists[kind].field, NULL,
                LIST(POINTERS(parts->items, parts->count, describe_part)));
    }
}

ROW_FUNCTION(describe_efficiency, const struct named_summary *region)
{
    PUT(row, "name", "Region", REGION_NAME(row, region->name), .can_be_cut = true);
    put_efficiency(row, &region->efficiency, region->efficiency_estimated);
    put_spread(row, &region->over_ranks, (struct cell){TIME_SPREAD, .starts_block = true});
}

ROW_FUNCTION(describe_part_of_region, const struct region_part *part)
{
    const struct region_parts *peers = &part->region->parts[part->kind];
    PUT(row, "region", "Region", REGION_NAME(row, part->region->name));
    describe_part(row, part);
    row->is_minor = true;
    for (size_t index = 0; index < min_u64(peers->count, PARTS_OF_EACH_KIND); index++)
        row->is_minor &= peers->items[index] != part;
}

/* The parts of the kinds from `first` to `last`, region by region. */
static struct row_list list_parts(struct report_tables *tables, int first, int last)
{
    const struct named_regions *regions = &tables->analysis->named_regions;
    struct region_part **all = NULL;
    size_t count = 0;
    for (size_t index = 0; index < regions->count; index++)
        for (int kind = first; kind <= last; kind++)
            for (size_t part = 0; part < regions->items[index]->parts[kind].count; part++)
                ARENA_APPEND(&tables->arena, all, count,
                             regions->items[index]->parts[kind].items[part]);
    return POINTERS(all, count, describe_part_of_region);
}

void named_region_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct named_regions *regions = &analysis->named_regions;
    ADD_TABLE(tables, "region_tree", "region_node", "Named regions",
              POINTERS(regions->tree.nodes, regions->tree.count, describe_node),
              .row_limit = TREE_ROWS);
    if (regions->count > 0)
        tables_note(tables, "",
                    "Time is summed over the ranks and threads that began the region. Self leaves "
                    "out the regions within it.");
    ADD_TABLE(tables, "regions", "region", "Thread time in named regions",
              POINTERS(regions->items, regions->count, describe_region),
              .cost_title = "Time in named regions", .row_limit = TABLE_ROWS);
    if (analysis->job.present_ranks > 1 || analysis->job.working_threads.max > 1)
        ADD_TABLE(tables, "regions", NULL, "Efficiency of named regions",
                  POINTERS(regions->items, regions->count, describe_efficiency), .form = TABLE_VIEW,
                  .row_limit = TABLE_ROWS);
    for (int kind = 0; kind < PART_KIND_COUNT; kind++)
        ADD_TABLE(tables, tables_text(tables, "regions.%s", part_lists[kind].field),
                  part_lists[kind].kind, NULL, list_parts(tables, kind, kind),
                  .form = TABLE_NESTED);
    ADD_TABLE(tables, "regions", NULL,
              "Longest MPI calls, constructs and functions in named regions",
              list_parts(tables, 0, PART_KIND_COUNT - 1), .form = TABLE_VIEW, .key_columns = 2,
              .row_limit = TREE_ROWS);
}
