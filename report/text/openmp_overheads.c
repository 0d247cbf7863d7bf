/* The table of OpenMP overheads: the program, and then each parallel region. */
#include "report/text/sections.h"

#include <string.h>

static struct phrase team_sizes(const struct region_summary *region)
{
    if (region->sum.least_threads == region->sum.most_threads)
        return phrase_number(region->sum.most_threads);
    return phrase_format("%s-%s", phrase_number(region->sum.least_threads).text,
                         phrase_number(region->sum.most_threads).text);
}

/* The program's row has no key. */
static void fill_region(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct region_summary *region = row;
    *cell++ = region->key ? phrase_where(&region->key->place) : phrase_text("whole program");
    *cell++ = team_sizes(region);
    *cell++ = phrase_time(region->time.total_ns);
    for (int part = 0; part < CLASS_COUNT; part++) {
        wide_int ns = region->time.class_ns[part];
        *cell++ = part == CLASS_MPI && ns == 0 ? phrase_text("")
                                               : phrase_share(ns, region->time.total_ns);
    }
}

void text_openmp_overheads(struct page *page, const struct analysis *analysis)
{
    static const struct grid_column columns[] = {
        {"Region", GRID_LABEL, false},       {"Threads", GRID_FIGURE, false},
        {"Thread time", GRID_FIGURE, false}, {"Work", GRID_FIGURE, false},
        {"Synchron.", GRID_FIGURE, false},   {"Imbalance", GRID_FIGURE, false},
        {"Limited", GRID_FIGURE, false},     {"Management", GRID_FIGURE, false},
        {"MPI", GRID_FIGURE, false}};
    const struct overhead_analysis *overheads = &analysis->overheads;
    size_t count = overheads->region_count + 1;
    struct region_summary *rows =
        overheads->measured ? arena_array(&page->arena, count, sizeof *rows) : NULL;
    if (!rows)
        return;
    rows[0] = (struct region_summary){.sum.least_threads = analysis->job.threads.min,
                                      .sum.most_threads = analysis->job.threads.max,
                                      .time = overheads->program};
    memcpy(rows + 1, overheads->regions, overheads->region_count * sizeof *rows);
    grid_write(page, &(struct grid){"OpenMP overheads", GRID_COLUMNS(columns), .key_columns = 1,
                                    GRID_ROWS(rows, count), .row_limit = TABLE_ROWS,
                                    .fill = fill_region});
    page_paragraph(
        page, "",
        "Parallel regions cover %s of the run. Limited parallelism is waiting for serial "
        "code, a single, or too few sections.",
        phrase_share(overheads->in_regions_ns, overheads->wall_ns).text);
}
