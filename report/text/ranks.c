/* Each rank, and how figures spread over the ranks. */
#include "report/text/sections.h"

enum { RANK_TABLE_ROWS = 16 };

struct phrase *spread_cells(struct phrase *cell, const struct spread *spread,
                            struct phrase (*spell)(int64_t), bool estimated)
{
    /* One rank's spread would only repeat the total. */
    bool shown = spread->ranks > 1;
    *cell++ = phrase_estimate(spell(shown ? spread->min : UNKNOWN), estimated);
    *cell++ = phrase_number(shown ? spread->min_rank : UNKNOWN);
    *cell++ = phrase_estimate(spell(shown ? spread_mean(spread) : UNKNOWN), estimated);
    *cell++ = phrase_estimate(spell(shown ? spread->max : UNKNOWN), estimated);
    *cell++ = phrase_number(shown ? spread->max_rank : UNKNOWN);
    return cell;
}

static void fill_rank(const void *row, const void *context, struct phrase *cell)
{
    const struct rank_summary *rank = row;
    const struct job_summary *job = context;
    *cell++ = phrase_number(rank->row->rank);
    *cell++ = phrase_text(rank->row->host);
    *cell++ = phrase_time(rank->row->wall_ns);
    *cell++ = phrase_time(job->time.state_ns[TIME_MPI] ? rank->time.state_ns[TIME_MPI] : UNKNOWN);
    *cell++ = phrase_time(rank->row->init_ns);
    *cell++ = phrase_time(rank->row->finalize_ns);
    *cell++ = phrase_bytes(rank->row->peak_rss_bytes);
    *cell++ = phrase_text(rank->row->cores);
    *cell = phrase_text(rank->row->numa_nodes);
}

static int64_t rank_time_ns(const void *row)
{
    return ((const struct rank_summary *)row)->time.measured_ns;
}

struct rank_figure {
    const char *name;
    struct phrase (*spell)(int64_t);
    struct spread spread;
};

static void fill_figure(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct rank_figure *figure = row;
    *cell++ = phrase_text(figure->name);
    spread_cells(cell, &figure->spread, figure->spell, false);
}

static void write_spreads(struct page *page, const struct job_summary *job)
{
    static const struct grid_column columns[] = {{"Figure", GRID_LABEL, false},
                                                 SPREAD_COLUMNS(false)};
    struct rank_figure figures[] = {
        {"Wall time", phrase_time, {0}},
        {"Useful time", phrase_time, {0}},
        {"MPI time", phrase_time, {0}},
        {"Peak memory", phrase_bytes, {0}},
    };
    for (size_t index = 0; index < job->rank_count; index++) {
        const struct rank_summary *rank = &job->ranks[index];
        int64_t values[COUNT_OF(figures)] = {rank->row->wall_ns, rank->time.state_ns[TIME_USEFUL],
                                             rank->time.state_ns[TIME_MPI],
                                             rank->row->peak_rss_bytes};
        for (size_t figure = 0; figure < COUNT_OF(figures); figure++)
            spread_add(&figures[figure].spread, rank->row->rank, values[figure]);
    }
    grid_write(page, &(struct grid){"Balance between ranks", GRID_COLUMNS(columns),
                                    .key_columns = 1, GRID_ROWS(figures, COUNT_OF(figures)),
                                    .row_limit = COUNT_OF(figures), .fill = fill_figure});
}

void text_ranks(struct page *page, const struct analysis *analysis)
{
    static const struct grid_column columns[] = {
        {"Rank", GRID_FIGURE, false},        {"Host", GRID_NAME, false},
        {"Wall", GRID_FIGURE, false},        {"MPI", GRID_FIGURE, false},
        {"Init", GRID_FIGURE, false},        {"Finalize", GRID_FIGURE, false},
        {"Peak memory", GRID_FIGURE, false}, {"Cores", GRID_NAME, false},
        {"NUMA", GRID_NAME, false},
    };
    const struct job_summary *job = &analysis->job;
    if (job->rank_count > 1)
        write_spreads(page, job);
    grid_write(page, &(struct grid){"Ranks", GRID_COLUMNS(columns), .key_columns = 1,
                                    GRID_ROWS(job->ranks, job->rank_count),
                                    .row_limit = RANK_TABLE_ROWS, .fill = fill_rank, .context = job,
                                    .amount = rank_time_ns, .spell_amount = phrase_time});
}
