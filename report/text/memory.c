/* What occupied the job's memory. */
#include "report/text/sections.h"

static struct phrase bytes_of(wide_int bytes, bool estimated)
{
    return phrase_estimate(phrase_bytes(bytes), estimated && bytes > 0);
}

static struct phrase peak_of(wide_int bytes, bool estimated, bool is_lower_bound)
{
    return phrase_format("%s%s", is_lower_bound && bytes != UNKNOWN ? ">=" : "",
                         bytes_of(bytes, estimated).text);
}

static void fill_line(const void *row, const void *context, struct phrase *cell)
{
    const struct heap_line *line = *(struct heap_line *const *)row;
    const struct heap_figures *figures = &line->figures;
    bool has_ranks = ((const struct memory_analysis *)context)->rank_count > 1;
    *cell++ = phrase_site(&line->place);
    *cell++ = phrase_function(&line->place);
    *cell++ = peak_of(figures->sum.peak_bytes, figures->estimated, figures->peak_is_lower_bound);
    *cell++ = bytes_of(figures->sum.at_peak_bytes, figures->estimated);
    *cell++ = bytes_of(figures->sum.live_bytes, figures->estimated);
    *cell++ = bytes_of(figures->sum.allocated_bytes, figures->estimated);
    *cell++ = phrase_estimate(phrase_count(figures->sum.blocks), figures->estimated);
    *cell++ = peak_of(has_ranks ? line->peaks.max : UNKNOWN, figures->estimated,
                      figures->peak_is_lower_bound || line->peaks.max_is_bound);
    *cell = phrase_number(has_ranks ? line->peaks.max_rank : UNKNOWN);
}

static void write_lines(struct page *page, const struct memory_analysis *memory)
{
    static const struct grid_column columns[] = {
        {"Where", GRID_LABEL, false},   {"Function", GRID_NAME, false},
        {"Peak", GRID_FIGURE, false},   {"At heap peak", GRID_FIGURE, false},
        {"At end", GRID_FIGURE, false}, {"Allocated", GRID_FIGURE, true},
        {"Blocks", GRID_FIGURE, false}, {"Rank max", GRID_FIGURE, false},
        {"on", GRID_FIGURE, false},
    };
    grid_write(page, &(struct grid){"Heap by allocating line", GRID_COLUMNS(columns),
                                    .key_columns = 1, .rows = memory->lines,
                                    .row_bytes = sizeof(void *), .row_count = memory->line_count,
                                    .row_limit = TABLE_ROWS, .fill = fill_line, .context = memory});
    if (memory->line_count == 0)
        page_heading(page, "Heap: no blocks were seen");
    page_paragraph(page, "", "A peak is the most that a line held at once, summed over ranks.");
    if (memory->total.exact_bytes > 1)
        page_paragraph(page, "",
                       "Blocks under %s are sampled; " ESTIMATE_MARK " marks an estimate.",
                       phrase_bytes(memory->total.exact_bytes).text);
}

static void fill_rank(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct rank_heap *rank = row;
    const struct heap_share *largest = rank->share_count ? rank->shares : NULL;
    *cell++ = phrase_rank(rank->row->rank);
    *cell++ = bytes_of(rank->row->peak_bytes, rank->row->sampled_bytes > 0);
    *cell++ = bytes_of(rank->row->live_bytes, rank->row->sampled_bytes > 0);
    *cell++ = largest ? phrase_site(&largest->line->place) : phrase_text(NULL);
    *cell =
        phrase_share(largest ? largest->figures.sum.at_peak_bytes : UNKNOWN, rank->row->peak_bytes);
}

static void fill_share(const void *row, const void *context, struct phrase *cell)
{
    const struct heap_share *share = row;
    const struct heap_row *heap = context;
    *cell++ = phrase_site(&share->line->place);
    *cell++ = phrase_function(&share->line->place);
    *cell++ = bytes_of(share->figures.sum.at_peak_bytes, share->figures.estimated);
    *cell = phrase_share(share->figures.sum.at_peak_bytes, heap->peak_bytes);
}

static wide_int share_bytes(const void *row)
{
    return ((const struct heap_share *)row)->figures.sum.at_peak_bytes;
}

static void write_ranks(struct page *page, const struct memory_analysis *memory)
{
    static const struct grid_column ranks[] = {
        {"Rank", GRID_FIGURE, false},   {"Peak", GRID_FIGURE, false},
        {"At end", GRID_FIGURE, false}, {"Largest at the peak", GRID_NAME, false},
        {"Share", GRID_FIGURE, false},
    };
    static const struct grid_column shares[] = {
        {"Where", GRID_LABEL, false},
        {"Function", GRID_NAME, false},
        {"Live", GRID_FIGURE, false},
        {"Share", GRID_FIGURE, false},
    };
    grid_write(page, &(struct grid){"Heap by rank", GRID_COLUMNS(ranks), .key_columns = 1,
                                    GRID_ROWS(memory->ranks, memory->rank_count),
                                    .row_limit = TABLE_ROWS, .fill = fill_rank});
    const struct rank_heap *top = memory->ranks;
    for (const struct rank_heap *rank = top; rank < memory->ranks + memory->rank_count; rank++)
        if (rank->row->rank != OTHER_RANKS && rank->row->peak_bytes > top->row->peak_bytes)
            top = rank;
    struct phrase title =
        phrase_format("Live at rank %s's peak of %s", phrase_rank(top->row->rank).text,
                      bytes_of(top->row->peak_bytes, top->row->sampled_bytes > 0).text);
    grid_write(page, &(struct grid){title.text, GRID_COLUMNS(shares), .key_columns = 1,
                                    GRID_ROWS(top->shares, top->share_count),
                                    .row_limit = SHORT_TABLE_ROWS, .fill = fill_share,
                                    .context = top->row, .amount = share_bytes,
                                    .spell_amount = phrase_bytes});
}

static void fill_static(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct static_item *item = row;
    *cell++ = phrase_text(item->module_name);
    *cell++ = phrase_function(&(struct source_place){.function = item->name});
    *cell = phrase_bytes(item->bytes);
}

static void write_statics(struct page *page, const char *title, const struct static_item *items,
                          size_t count)
{
    static const struct grid_column columns[] = {
        {"Module", GRID_LABEL, false},
        {"Variable", GRID_NAME, false},
        {"In each process", GRID_FIGURE, false},
    };
    grid_write(page, &(struct grid){title, GRID_COLUMNS(columns), .key_columns = 1,
                                    GRID_ROWS(items, count), .row_limit = SHORT_TABLE_ROWS,
                                    .fill = fill_static});
}

void text_memory(struct page *page, const struct analysis *analysis)
{
    const struct memory_analysis *memory = &analysis->memory;
    if (memory->rank_count == 0)
        return;
    write_lines(page, memory);
    if (analysis->job.run_ns > analysis->job.wall_ns || analysis->job.windows_differ)
        page_paragraph(page, "", "The heap's figures cover the whole run, profiled or not.");
    if (job_runs(analysis->job.row) > 1)
        page_paragraph(page, "", "Each rank's figures are those of its run with the highest peak.");
    write_ranks(page, memory);
    write_statics(page, "Largest global and static variables", memory->variables,
                  memory->variable_count);
    write_statics(page, "Writable static data", memory->modules, memory->module_count);
}
