/* The chosen stretch, the phases, and the bins. People get the bins as a picture. */
#include "report/tables/cells.h"
#include "report/tables/code_cells.h"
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

/* Bytes are a whole rank's, and MPI-IO alone is not all of a job's files. */
static bool is_measured(const struct analysis *analysis, const struct byte_figure *figure)
{
    if (analysis->comparison.whole && analysis->comparison.selection.thread != UNKNOWN)
        return false;
    return !figure->is_of_files || state_is_in(THREAD_IO, analysis->job.measured_states);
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
        put_series(row, byte_figures[index].field, is_measured(row->analysis, &byte_figures[index]),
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
        if (is_measured(row->analysis, &byte_figures[index]))
            PUT(row, byte_figures[index].field, NULL, BYTES(*figure_in(bin, &byte_figures[index])));
}

ROW_FUNCTION(describe_axis, const struct timeline *timeline)
{
    PUT(row, "bin_s", NULL, TIME(timeline->bin_ns));
    PUT(row, "from_s", NULL, TIME(timeline->start_ns));
    PUT(row, "to_s", NULL, TIME(timeline->end_ns));
}

ROW_FUNCTION(describe_stretch, const struct chosen_stretch *stretch)
{
    PUT(row, "from_s", NULL, TIME(stretch->span.from_ns));
    PUT(row, "to_s", NULL, TIME(stretch->span.to_ns));
    PUT(row, "sites_from_s", NULL, TIME(stretch->places_span.from_ns));
    PUT(row, "sites_to_s", NULL, TIME(stretch->places_span.to_ns));
}

static void put_moment(struct table_row *row, const char *field, const char *heading, int64_t ns)
{
    const struct timeline *timeline = &analysis_of_run(row->analysis)->timeline;
    PUT(row, field, heading, TIME(ns),
        .label = LABEL(row, phrase_format("%s s", phrase_moment(timeline, ns).text)));
}

ROW_FUNCTION(describe_phase, const struct phase *phase)
{
    const struct analysis *run = analysis_of_run(row->analysis);
    const struct job_summary *job = &run->job;
    wide_int measured_ns = states_sum_ns(phase->sum.state_ns, ALL_STATES);
    PUT(row, "kind", NULL, TEXT(phase_names[phase->kind].name), .csv_column = "name");
    PUT(row, NULL, "Phase", TEXT(phase_names[phase->kind].label));
    put_moment(row, "from_s", "From", phase->span.from_ns);
    put_moment(row, "to_s", "To", phase->span.to_ns);
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        bool is_measured = state_is_in(state, job->measured_states);
        PUT(row, state_names[state].field, NULL,
            TIME(is_measured ? phase->sum.state_ns[state] : UNKNOWN));
        if (state_is_in(state, job->notable_states))
            PUT(row, NULL, state_names[state].heading,
                SHARE(phase->sum.state_ns[state], measured_ns));
    }
    PUT(row, "measured_s", NULL, TIME(measured_ns));
    PUT(row, "step_factor", "Times slower",
        REAL(phase->kind == PHASE_SLOWDOWN ? run->phases.slowdown.factor : -1), .estimated = true,
        .bound =
            phase->kind == PHASE_SLOWDOWN && run->phases.slowdown.factor_is_least ? ">=" : NULL);
    const struct slowdown *slowdown = &run->phases.slowdown;
    bool has_step = phase->kind == PHASE_SLOWDOWN && slowdown->site;
    PUT(row, "step_s", "Step", TIME(has_step ? figure_of(slowdown->period_ns) : UNKNOWN));
    PUT(row, "step_before_s", "Step before",
        TIME(has_step && !slowdown->factor_is_least ? figure_of(slowdown->period_before_ns)
                                                    : UNKNOWN));
    PUT(row, "outputs", "Outputs", COUNT(phase->output.count));
    PUT(row, "period_s", "Every", TIME(phase->output.period_ns));
    PUT(row, "function", "Hottest", FUNCTION(phase->hottest ? phase->hottest->name : NULL));
}

/* A stretch lists those of the run that it has a part of. */
static void add_phases(struct report_tables *tables, const struct analysis *analysis)
{
    const struct phases *phases = &analysis_of_run(analysis)->phases;
    const struct phase *first = phases->items;
    size_t count = phases->count;
    if (count == 0) {
        tables_add_unmeasured(tables, "phases");
        return;
    }
    struct span span = analysis->stretch.span;
    for (; analysis->stretch.run && count > 0 && first->span.to_ns <= span.from_ns; count--)
        first++;
    while (analysis->stretch.run && count > 0 && first[count - 1].span.from_ns >= span.to_ns)
        count--;
    ADD_TABLE(tables, "phases", "phase",
              analysis->stretch.run        ? "Phases of the whole run that the stretch is in"
              : analysis->comparison.whole ? "Phases of the whole job"
                                           : "Phases",
              ITEMS(first, count, describe_phase), .key_columns = 2,
              .is_redundant = phases->count == 1 && phases->items->kind == PHASE_STEADY);
}

void timeline_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct timeline *timeline = &analysis->timeline;
    if (span_is_empty(analysis->stretch.span))
        tables_add_unmeasured(tables, "stretch");
    else
        ADD_TABLE(tables, "stretch", "stretch", NULL,
                  ITEMS(&analysis->stretch, 1, describe_stretch), .form = TABLE_RECORD);
    add_phases(tables, analysis);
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
