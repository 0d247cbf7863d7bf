/* What occupied the job's memory. */
#include "report/tables/cells.h"
#include "report/tables/subjects.h"

/* Sampling cannot make an estimate of no bytes. */
#define HEAP_BYTES(bytes, is_sampled) BYTES(bytes), .estimated = (is_sampled) && (bytes) > 0

ROW_FUNCTION(describe_line, const struct heap_line *line)
{
    const struct spread *peaks = &line->peaks;
    bool estimated = line->sum.sampled_bytes > 0, is_bound = line->peak_is_lower_bound;
    put_site(row, "Where", &line->place);
    PUT(row, NULL, "Function", FUNCTION(line->place.function));
    PUT(row, "peak_bytes", "Peak", HEAP_BYTES(line->sum.peak_bytes, estimated), .role = CELL_COST,
        .bound = is_bound ? ">=" : NULL);
    PUT(row, "at_peak_bytes", "At heap peak", HEAP_BYTES(line->sum.at_peak_bytes, estimated));
    PUT(row, "live_bytes", "At end", HEAP_BYTES(line->sum.live_bytes, estimated));
    PUT(row, "allocated_bytes", "Allocated", HEAP_BYTES(line->sum.allocated_bytes, estimated),
        .starts_block = true);
    PUT(row, "blocks", "Blocks", COUNT(line->sum.blocks), .estimated = estimated);
    if (row->analysis->memory.rank_count > 1) {
        PUT(row, NULL, "Rank max", HEAP_BYTES(peaks->max, estimated), .role = CELL_SPREAD,
            .bound = is_bound || peaks->max_is_bound ? ">=" : NULL);
        PUT(row, NULL, "on", RANK(peaks->max_rank), .role = CELL_SPREAD,
            .page_heading = "Rank with max");
    }
    PUT(row, "max_peak_bytes", NULL, BYTES(peaks->max_is_bound ? UNKNOWN : peaks->max));
    PUT(row, "max_rank", NULL, NUMBER(peaks->max_is_bound ? UNKNOWN : peaks->max_rank));
    PUT(row, "estimated", NULL, FLAG(estimated));
    PUT(row, "peak_is_lower_bound", NULL, FLAG(is_bound));
}

static void add_lines(struct report_tables *tables, const struct analysis *analysis)
{
    const struct memory_analysis *memory = &analysis->memory;
    ADD_TABLE(tables, "memory.sites", "memory_site", "Heap by allocating line",
              POINTERS(memory->lines, memory->line_count, describe_line), .is_per_run = true,
              .row_limit = TABLE_ROWS, .empty_title = "Heap: no blocks were seen");
    tables_note(tables, "", "A peak is the most that a line held at once, summed over ranks.");
    if (memory->total.exact_bytes > 1)
        tables_note(tables, "", "Blocks under %s are sampled; " ESTIMATE_MARK " marks an estimate.",
                    phrase_bytes(memory->total.exact_bytes).text);
    if (job_runs(analysis->job.row) > 1)
        tables_note(tables, "", "Each rank's figures are those of its run with the highest peak.");
}

static void put_heap(struct table_row *row, const struct heap_row *heap)
{
    bool estimated = heap->sampled_bytes > 0;
    PUT(row, "peak_bytes", "Peak", HEAP_BYTES(heap->peak_bytes, estimated), .role = CELL_COST);
    PUT(row, "live_bytes", "At end", HEAP_BYTES(heap->live_bytes, estimated));
    PUT(row, "estimated", NULL, FLAG(estimated));
}

ROW_FUNCTION(describe_total, const struct heap_row *total)
{
    put_heap(row, total);
    PUT(row, "exact_bytes", NULL, BYTES(total->exact_bytes));
}

ROW_FUNCTION(describe_share, const struct heap_share *share)
{
    bool estimated = share->sum.sampled_bytes > 0;
    put_site(row, "Where", &share->line->place);
    PUT(row, NULL, "Function", FUNCTION(share->line->place.function));
    PUT(row, "bytes", "Live", HEAP_BYTES(share->sum.at_peak_bytes, estimated), .role = CELL_COST);
    PUT(row, "estimated", NULL, FLAG(estimated));
}

ROW_FUNCTION(describe_rank, const struct rank_heap *rank)
{
    const struct heap_share *largest = rank->share_count ? rank->shares : NULL;
    PUT(row, "rank", "Rank", RANK(rank->row->rank), .role = CELL_KEY);
    put_heap(row, rank->row);
    PUT(row, NULL, "Largest at the peak", PLACE(largest ? largest->line->place : UNKNOWN_PLACE),
        .can_be_cut = true,
        .label = largest && place_is_unknown(&largest->line->place) ? "(other)" : NULL);
    PUT(row, NULL, "Share",
        SHARE(largest ? largest->sum.at_peak_bytes : UNKNOWN, rank->row->peak_bytes));
    PUT(row, "at_peak", NULL, LIST(ITEMS(rank->shares, rank->share_count, describe_share)));
}

ROW_FUNCTION(describe_share_of_rank, const struct heap_share *share)
{
    PUT(row, "rank", NULL, RANK(share->sum.rank), .role = CELL_KEY);
    describe_share(row, share);
}

/* The context is the rank's heap. */
ROW_FUNCTION(describe_share_of_peak, const struct heap_share *share)
{
    const struct heap_row *heap = row->context;
    describe_share(row, share);
    PUT(row, NULL, "Share", SHARE(share->sum.at_peak_bytes, heap->peak_bytes));
}

/* People see only the rank with the highest peak. */
static void add_shares(struct report_tables *tables, const struct memory_analysis *memory)
{
    const struct rank_heap *top = memory->ranks, *end = memory->ranks + memory->rank_count;
    const struct heap_share **shares = NULL;
    size_t count = 0;
    for (const struct rank_heap *rank = memory->ranks; rank < end; rank++) {
        for (size_t index = 0; index < rank->share_count; index++)
            ARENA_APPEND(&tables->arena, shares, count, &rank->shares[index]);
        if (rank->row->rank != OTHER_RANKS && rank->row->peak_bytes > top->row->peak_bytes)
            top = rank;
    }
    const struct heap_row *heap = top->row;
    struct phrase peak = phrase_estimate(phrase_bytes(heap->peak_bytes),
                                         heap->sampled_bytes > 0 && heap->peak_bytes > 0);
    ADD_TABLE(tables, "memory.ranks.at_peak", "memory_at_peak",
              tables_text(tables, "Live at rank %s's peak of %s", phrase_rank(heap->rank).text,
                          peak.text),
              POINTERS(shares, count, describe_share_of_rank),
              .shown = ITEMS(top->shares, top->share_count, describe_share_of_peak),
              .context = heap, .form = TABLE_NESTED, .row_limit = SHORT_TABLE_ROWS,
              .sums_cost = true);
}

ROW_FUNCTION(describe_module, const struct static_item *module)
{
    PUT(row, "module", "Module", TEXT(module->module_name), .role = CELL_KEY);
    PUT(row, "bytes", "In each process", BYTES(module->bytes), .role = CELL_COST);
}

ROW_FUNCTION(describe_variable, const struct static_item *variable)
{
    PUT(row, "module", "Module", TEXT(variable->module_name), .role = CELL_KEY);
    PUT(row, "name", "Variable", FUNCTION(variable->name), .role = CELL_KEY);
    PUT(row, "bytes", "In each process", BYTES(variable->bytes), .role = CELL_COST);
}

void memory_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct memory_analysis *memory = &analysis->memory;
    if (memory->rank_count == 0) {
        tables_add_unmeasured(tables, "memory");
        return;
    }
    ADD_TABLE(tables, "memory", "memory", NULL, ITEMS(&memory->total, 1, describe_total),
              .cost_title = "Peak of the heap, summed over ranks", .is_per_run = true,
              .form = TABLE_RECORD);
    add_lines(tables, analysis);
    ADD_TABLE(tables, "memory.ranks", "memory_rank", "Heap by rank",
              ITEMS(memory->ranks, memory->rank_count, describe_rank), .is_per_run = true,
              .row_limit = TABLE_ROWS);
    add_shares(tables, memory);
    ADD_TABLE(tables, "memory.variables", "memory_variable", "Largest global and static variables",
              ITEMS(memory->variables, memory->variable_count, describe_variable),
              .is_partial = true, .is_per_run = true, .row_limit = SHORT_TABLE_ROWS);
    ADD_TABLE(tables, "memory.static_data", "memory_static_data", "Writable static data",
              ITEMS(memory->modules, memory->module_count, describe_module), .is_partial = true,
              .is_per_run = true, .row_limit = SHORT_TABLE_ROWS);
}
