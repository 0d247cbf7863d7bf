/* The regions that the program named: how they nest, how efficient each is, and what is in each. */
#include "report/text/hot_phrases.h"
#include "report/text/sections.h"

enum { TREE_ROWS = 40, NAME_COLUMNS = 32, MOST_INDENTS = 10, PARTS_OF_EACH_KIND = 3 };

static struct phrase short_name(const char *name)
{
    return phrase_keep_ends(name, NAME_COLUMNS);
}

static void fill_node(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct region_node *node = *(struct region_node *const *)row;
    int indent = 2 * (int)min_u64((uint64_t)node->depth - 1, MOST_INDENTS);
    *cell++ = phrase_format("%*s%s", indent, "", short_name(node->row->name).text);
    *cell++ = phrase_count(node->times.calls);
    *cell++ = phrase_time(node->times.time_ns);
    *cell++ = phrase_time(node->times.self_ns);
    *cell = phrase_time_if_any(node->times.before_init_ns);
}

static void write_tree(struct page *page, const struct region_tree *tree)
{
    static const struct grid_column columns[] = {
        {"Region", GRID_NAME, false},
        {"Calls", GRID_FIGURE, false},
        {"Time", GRID_FIGURE, false},
        {"Self", GRID_FIGURE, false},
        {"Before MPI_Init", GRID_FIGURE, false},
    };
    grid_write(page,
               &(struct grid){"Named regions", GRID_COLUMNS(columns), .key_columns = 1,
                              .rows = tree->nodes, .row_bytes = sizeof(struct region_node *),
                              .row_count = tree->count, .row_limit = TREE_ROWS, .fill = fill_node});
    page_paragraph(page, "",
                   "Time is summed over the ranks and threads that began the region. Self leaves "
                   "out the regions within it.");
}

static void fill_split(const void *row, const void *context, struct phrase *cell)
{
    const struct named_summary *region = *(struct named_summary *const *)row;
    const struct time_split *job_time = context;
    *cell++ = short_name(region->name);
    *cell++ = phrase_time(region->split.measured_ns);
    *cell++ = phrase_share(region->split.measured_ns, job_time->measured_ns);
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        *cell++ = phrase_share(job_time->state_ns[state] ? region->split.state_ns[state] : UNKNOWN,
                               region->split.measured_ns);
}

static void fill_efficiency(const void *row, const void *context, struct phrase *cell)
{
    static const enum efficiency_factor shown[] = {EFFICIENCY_PARALLEL, EFFICIENCY_MPI_LOAD_BALANCE,
                                                   EFFICIENCY_MPI_COMMUNICATION, EFFICIENCY_OPENMP};
    (void)context;
    const struct named_summary *region = *(struct named_summary *const *)row;
    *cell++ = short_name(region->name);
    for (size_t index = 0; index < COUNT_OF(shown); index++)
        *cell++ = phrase_estimate(phrase_factor(region->efficiency.factors[shown[index]]),
                                  region->efficiency_estimated);
    spread_cells(cell, &region->over_ranks, phrase_time, false);
}

static void write_summaries(struct page *page, const struct analysis *analysis)
{
    static const struct grid_column split[] = {
        {"Region", GRID_NAME, false},         {"Thread time", GRID_FIGURE, false},
        {"Of job", GRID_FIGURE, false},       {"Useful", GRID_FIGURE, false},
        {"MPI", GRID_FIGURE, false},          {"OMP wait", GRID_FIGURE, false},
        {"OMP overhead", GRID_FIGURE, false}, {"Idle", GRID_FIGURE, false},
    };
    static const struct grid_column efficiency[] = {
        {"Region", GRID_NAME, false},        {"Parallel", GRID_FIGURE, false},
        {"MPI balance", GRID_FIGURE, false}, {"Communication", GRID_FIGURE, false},
        {"OpenMP", GRID_FIGURE, false},      SPREAD_COLUMNS(true),
    };
    struct grid grid = {"Thread time in named regions",
                        GRID_COLUMNS(split),
                        .key_columns = 1,
                        .rows = analysis->named_regions.items,
                        .row_bytes = sizeof(struct named_summary *),
                        .row_count = analysis->named_regions.count,
                        .row_limit = TABLE_ROWS,
                        .fill = fill_split,
                        .context = &analysis->job.time};
    grid_write(page, &grid);
    grid.title = "Efficiency of named regions";
    grid.columns = efficiency;
    grid.column_count = COUNT_OF(efficiency);
    grid.fill = fill_efficiency;
    if (analysis->job.present_ranks > 1 || analysis->job.threads.max > 1)
        grid_write(page, &grid);
}

static void fill_part(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct region_part *part = *(struct region_part *const *)row;
    *cell++ = short_name(part->region->name);
    if (part->function) {
        *cell++ = phrase_code(part->function);
        *cell++ = phrase_code_home(part->function);
    } else {
        *cell++ = phrase_text(part->name ? part->name : "[unknown code]");
        *cell++ = part->name ? phrase_site(&part->place) : phrase_text(NULL);
    }
    *cell++ = phrase_count(part->kind == PART_FUNCTION ? UNKNOWN : part->count);
    *cell++ = phrase_count(part->kind == PART_FUNCTION ? part->count : UNKNOWN);
    *cell++ = phrase_estimate(phrase_time(part->time_ns), part->estimated);
    *cell = phrase_time(part->wait_ns);
}

static void write_parts(struct page *page, const struct named_regions *regions)
{
    static const struct grid_column columns[] = {
        {"Region", GRID_LABEL, false},   {"What", GRID_NAME, false},
        {"Where", GRID_LABEL, false},    {"Count", GRID_FIGURE, false},
        {"Samples", GRID_FIGURE, false}, {"Time", GRID_FIGURE, false},
        {"Wait", GRID_FIGURE, false},
    };
    size_t most = page->options.all_rows ? SIZE_MAX : PARTS_OF_EACH_KIND, count = 0;
    struct region_part **rows = NULL;
    for (size_t index = 0; index < regions->count; index++) {
        for (int kind = 0; kind < PART_KIND_COUNT; kind++) {
            const struct region_parts *parts = &regions->items[index]->parts[kind];
            for (size_t n = 0; n < min_u64(parts->count, most); n++) {
                rows = arena_extend(&page->arena, rows, count, sizeof(struct region_part *));
                if (!rows)
                    return;
                rows[count++] = parts->items[n];
            }
        }
    }
    grid_write(page, &(struct grid){"Longest MPI calls, constructs and functions in named regions",
                                    GRID_COLUMNS(columns), .key_columns = 2, .rows = rows,
                                    .row_bytes = sizeof(struct region_part *), .row_count = count,
                                    .row_limit = TREE_ROWS, .fill = fill_part});
}

void text_named_regions(struct page *page, const struct analysis *analysis)
{
    if (analysis->named_regions.count == 0)
        return;
    write_tree(page, &analysis->named_regions.tree);
    write_summaries(page, analysis);
    write_parts(page, &analysis->named_regions);
}
