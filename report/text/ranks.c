/* Each rank, and how figures spread over the ranks. */
#include "common/profile/rows/fold_rows.h"
#include "report/base/figures.h"
#include "report/text/sections.h"

#include <stdlib.h>

enum { RANK_TABLE_ROWS = 16 };

static struct phrase bounded(struct phrase figure, bool is_bound, const char *sign)
{
    return is_bound ? phrase_format("%s%s", sign, figure.text) : figure;
}

struct phrase *spread_cells(struct phrase *cell, const struct spread *spread,
                            struct phrase (*spell)(wide_int), bool estimated)
{
    /* One rank's spread would only repeat the total. */
    bool shown = spread->ranks > 1;
    *cell++ = bounded(phrase_estimate(spell(shown ? spread->min : UNKNOWN), estimated),
                      spread->min_is_bound, "<=");
    *cell++ = phrase_number(shown ? spread->min_rank : UNKNOWN);
    *cell++ = phrase_estimate(spell(shown ? spread_mean(spread) : UNKNOWN), estimated);
    *cell++ = bounded(phrase_estimate(spell(shown ? spread->max : UNKNOWN), estimated),
                      spread->max_is_bound, ">=");
    *cell++ = phrase_number(shown ? spread->max_rank : UNKNOWN);
    return cell;
}

static bool shows_outliers(const struct job_summary *job)
{
    return job->rank_count > RANK_TABLE_ROWS || job->folded_ranks;
}

static void fill_rank(const void *row, const void *context, struct phrase *cell)
{
    const struct rank_summary *rank = row;
    const struct job_summary *job = context;
    *cell++ = phrase_rank(rank->row->rank);
    *cell++ = phrase_text(rank->row->host);
    *cell++ = phrase_time(rank->row->wall_ns);
    *cell++ = phrase_time(shows_outliers(job) ? rank->time.state_ns[THREAD_USEFUL] : UNKNOWN);
    *cell++ =
        phrase_time(job->time.state_ns[THREAD_MPI] ? rank->time.state_ns[THREAD_MPI] : UNKNOWN);
    *cell++ = phrase_time(rank->row->init_ns);
    *cell++ = phrase_time(rank->row->finalize_ns);
    *cell++ = phrase_bytes(rank->row->peak_rss_bytes);
    *cell++ = phrase_text(rank->row->cores);
    *cell = phrase_text(rank->row->numa_nodes);
}

static wide_int rank_time_ns(const void *row)
{
    return ((const struct rank_summary *)row)->time.measured_ns;
}

struct rank_figure {
    const char *name;
    struct phrase (*spell)(wide_int);
    struct spread spread;
};

static void fill_figure(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct rank_figure *figure = row;
    *cell++ = phrase_text(figure->name);
    spread_cells(cell, &figure->spread, figure->spell, false);
}

/* The rank row of OTHER_RANKS has only the highest peak. */
static wide_int peaks_bytes(const struct profile *profile, const struct rank_row *rank)
{
    if (rank->rank != OTHER_RANKS)
        return rank->peak_rss_bytes;
    wide_int bytes = 0;
    FOR_EACH_ROW (folded_row, folded, profile, ROWS_FOLDED)
        figure_add(&bytes, folded->peak_rss_bytes);
    return bytes;
}

static void write_spreads(struct page *page, const struct analysis *analysis)
{
    const struct job_summary *job = &analysis->job;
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
        wide_int values[COUNT_OF(figures)] = {
            rank->row->wall_ns, rank->time.state_ns[THREAD_USEFUL], rank->time.state_ns[THREAD_MPI],
            peaks_bytes(analysis->profile, rank->row)};
        for (size_t figure = 0; figure < COUNT_OF(figures); figure++)
            spread_add_rank_figure(&figures[figure].spread, rank->row, values[figure]);
    }
    grid_write(page, &(struct grid){"Balance between ranks", GRID_COLUMNS(columns),
                                    .key_columns = 1, GRID_ROWS(figures, COUNT_OF(figures)),
                                    .row_limit = COUNT_OF(figures), .fill = fill_figure});
}

static int by_distance_from_mean(const void *left, const void *right, void *mean_ns)
{
    const struct rank_summary *a = left, *b = right;
    wide_int mean = *(const wide_int *)mean_ns;
    int order = figure_order(figure_size(figure_max(b->time.state_ns[THREAD_USEFUL], 0) - mean),
                             figure_size(figure_max(a->time.state_ns[THREAD_USEFUL], 0) - mean));
    return order ? order : figure_order(a->row->rank, b->row->rank);
}

/* The folded ranks stay last. NULL when out of memory. */
static struct rank_summary *outliers_first(struct page *page, const struct job_summary *job)
{
    struct rank_summary *ranks = arena_array(&page->arena, job->rank_count, sizeof *ranks);
    if (!ranks)
        return NULL;
    memcpy(ranks, job->ranks, job->rank_count * sizeof *ranks);
    wide_int mean_ns = job->time.state_ns[THREAD_USEFUL] / job->present_ranks;
    qsort_r(ranks, job->rank_count - (job->folded_ranks != 0), sizeof *ranks, by_distance_from_mean,
            &mean_ns);
    return ranks;
}

static void explain_folding(struct page *page, const struct job_summary *job)
{
    fputc('\n', page->stream);
    page_paragraph(page, "",
                   "Of %s, %s keep their own rows: the first, the last and the outliers. The other "
                   "%s are summed as rank \"other\". To keep them all, run with "
                   "MPIPROF_DETAIL_RANKS=%s.",
                   phrase_count_of(job->present_ranks, "rank").text,
                   phrase_count(job->present_ranks - job->folded_ranks).text,
                   phrase_count(job->folded_ranks).text, phrase_number(job->row->ranks).text);
}

void text_ranks(struct page *page, const struct analysis *analysis)
{
    static const struct grid_column columns[] = {
        {"Rank", GRID_FIGURE, false},     {"Host", GRID_NAME, false},
        {"Wall", GRID_FIGURE, false},     {"Useful", GRID_FIGURE, false},
        {"MPI", GRID_FIGURE, false},      {"Init", GRID_FIGURE, false},
        {"Finalize", GRID_FIGURE, false}, {"Peak memory", GRID_FIGURE, false},
        {"Cores", GRID_NAME, false},      {"NUMA", GRID_NAME, false},
    };
    const struct job_summary *job = &analysis->job;
    if (job->rank_count > 1)
        write_spreads(page, analysis);
    if (job->folded_ranks)
        explain_folding(page, job);
    const struct rank_summary *ranks = shows_outliers(job) ? outliers_first(page, job) : job->ranks;
    if (!ranks)
        return;
    const char *title =
        shows_outliers(job) ? "Ranks, furthest from the mean useful time first" : "Ranks";
    grid_write(page, &(struct grid){title, GRID_COLUMNS(columns), .key_columns = 1,
                                    GRID_ROWS(ranks, job->rank_count), .row_limit = RANK_TABLE_ROWS,
                                    .fill = fill_rank, .context = job, .amount = rank_time_ns,
                                    .spell_amount = phrase_time});
}
