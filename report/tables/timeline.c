/* The bins of the timeline, for scripts. People get them as a picture. */
#include "report/tables/cells.h"
#include "report/tables/subjects.h"

static const struct byte_figure {
    const char *field;
    size_t offset;
    bool is_of_files;
} byte_figures[] = {
    {"bytes_sent", offsetof(struct timeline_bin, bytes_sent), false},
    {"bytes_received", offsetof(struct timeline_bin, bytes_received), false},
    {"bytes_read", offsetof(struct timeline_bin, bytes_read), true},
    {"bytes_written", offsetof(struct timeline_bin, bytes_written), true},
    {"rss_bytes", offsetof(struct timeline_bin, rss_bytes), false},
};

static const wide_int *figure_in(const struct timeline_bin *bin, const struct byte_figure *figure)
{
    return (const wide_int *)((const char *)bin + figure->offset);
}

/* MPI-IO alone is not all of a job's files. */
static bool is_measured(const struct job_summary *job, const struct byte_figure *figure)
{
    return !figure->is_of_files || state_is_in(THREAD_IO, job->measured_states);
}

ROW_FUNCTION(describe_time, const wide_int *ns)
{
    PUT(row, "", NULL, TIME(*ns));
}

ROW_FUNCTION(describe_bytes, const wide_int *bytes)
{
    PUT(row, "", NULL, BYTES(*bytes));
}

/* `values` starts at one figure of the first bin. */
static void put_series(struct table_row *row, const char *field, bool is_known,
                       struct row_list values)
{
    values.item_bytes = sizeof(struct timeline_bin);
    if (is_known)
        PUT(row, field, NULL, VALUES(values));
    else
        PUT(row, field, NULL, NO_OBJECT);
}

ROW_FUNCTION(describe_rank, const struct rank_timeline *rank)
{
    const struct job_summary *job = &row->analysis->job;
    size_t count = row->analysis->timeline.bin_count;
    PUT(row, "rank", NULL, RANK(rank->summary->row->rank), .role = CELL_KEY);
    PUT(row, "stands_for", NULL, COUNT(rank_weight(rank->summary->row)));
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        put_series(row, state_names[state].field, state_is_in(state, job->measured_states),
                   ITEMS(&rank->bins->state_ns[state], count, describe_time));
    for (size_t index = 0; index < COUNT_OF(byte_figures); index++)
        put_series(row, byte_figures[index].field, is_measured(job, &byte_figures[index]),
                   ITEMS(figure_in(rank->bins, &byte_figures[index]), count, describe_bytes));
}

/* Every row has the same item. Its index says which rank and bin it is. */
ROW_FUNCTION(describe_bin, const struct timeline *timeline)
{
    const struct job_summary *job = &row->analysis->job;
    const struct rank_timeline *rank = &timeline->ranks[row->index / timeline->bin_count];
    size_t position = row->index % timeline->bin_count;
    const struct timeline_bin *bin = &rank->bins[position];
    PUT(row, "rank", NULL, RANK(rank->summary->row->rank), .role = CELL_KEY);
    PUT(row, "stands_for", NULL, COUNT(rank_weight(rank->summary->row)));
    PUT(row, "from_s", NULL, TIME(timeline_edge_ns(timeline, position)), .role = CELL_KEY);
    PUT(row, "to_s", NULL, TIME(timeline_edge_ns(timeline, position + 1)));
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        if (state_is_in(state, job->measured_states))
            PUT(row, state_names[state].field, NULL, TIME(bin->state_ns[state]));
    for (size_t index = 0; index < COUNT_OF(byte_figures); index++)
        if (is_measured(job, &byte_figures[index]))
            PUT(row, byte_figures[index].field, NULL, BYTES(*figure_in(bin, &byte_figures[index])));
}

ROW_FUNCTION(describe_axis, const struct timeline *timeline)
{
    PUT(row, "bin_s", NULL, TIME(timeline->bin_ns));
    PUT(row, "from_s", NULL, TIME(timeline->start_ns));
    PUT(row, "to_s", NULL, TIME(timeline->end_ns));
}

void timeline_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct timeline *timeline = &analysis->timeline;
    if (!timeline->bin_count) {
        tables_add_unmeasured(tables, "timeline");
        return;
    }
    ADD_TABLE(tables, "timeline", "timeline", NULL, ITEMS(timeline, 1, describe_axis),
              .form = TABLE_RECORD);
    ADD_TABLE(tables, "timeline.ranks", NULL, NULL,
              ITEMS(timeline->ranks, timeline->rank_count, describe_rank));
    struct row_list bins =
        ITEMS(timeline, timeline->rank_count * timeline->bin_count, describe_bin);
    bins.item_bytes = 0;
    ADD_TABLE(tables, "timeline.bins", "timeline_bin", NULL, bins, .form = TABLE_NESTED);
}
