/* MPI functions and call sites. */
#include "report/text/sections.h"

static struct phrase time_cell(const struct call_summary *call)
{
    return phrase_estimate(phrase_time(call->sum.time_ns), call->estimated);
}

/* Blank for the many calls that move no data. */
static struct phrase bytes_cell(wide_int bytes)
{
    return bytes ? phrase_bytes(bytes) : phrase_text("");
}

static void fill_call(const void *row, const void *context, struct phrase *cell)
{
    const struct call_summary *call = row;
    const struct job_summary *job = context;
    *cell++ = phrase_text(call->key->name);
    *cell++ = call->is_site ? phrase_site(&call->key->place) : phrase_text(NULL);
    *cell++ = time_cell(call);
    *cell++ = phrase_share(call->sum.time_ns, job->time.measured_ns);
    *cell++ = call->wait_ns ? phrase_estimate(phrase_time(call->wait_ns), true) : phrase_text("");
    *cell++ = phrase_count(call->sum.calls);
    *cell++ = phrase_function(&call->key->place);
    cell = spread_cells(cell, &call->time, phrase_time, call->estimated);
    *cell++ = bytes_cell(call->sum.bytes_sent);
    *cell++ = bytes_cell(call->sum.bytes_received);
    *cell++ = phrase_estimate(phrase_time(call->sum.min_ns), call->estimated);
    *cell = phrase_estimate(phrase_time(call->sum.max_ns), call->estimated);
}

static wide_int call_time_ns(const void *row)
{
    return ((const struct call_summary *)row)->sum.time_ns;
}

static void write_calls(struct page *page, const char *title, const struct call_summaries *calls,
                        const struct job_summary *job, bool by_place)
{
    const struct grid_column columns[] = {
        {"Call", GRID_LABEL, false},           {"Where", GRID_LABEL, false},
        {"Time", GRID_FIGURE, false},          {"Share", GRID_FIGURE, false},
        {"Waiting", GRID_FIGURE, false},       {"Calls", GRID_FIGURE, false},
        {"Function", GRID_NAME, false},        SPREAD_COLUMNS(by_place),
        {"Sent", GRID_FIGURE, true},           {"Received", GRID_FIGURE, false},
        {"Shortest call", GRID_FIGURE, false}, {"Longest call", GRID_FIGURE, false},
    };
    grid_write(page, &(struct grid){title, GRID_COLUMNS(columns), .key_columns = 2,
                                    GRID_ROWS(calls->items, calls->count_in_run),
                                    .row_limit = TABLE_ROWS, .fill = fill_call, .context = job,
                                    .amount = call_time_ns, .spell_amount = phrase_time});
}

static void write_footnotes(struct page *page, const struct call_summaries *sites)
{
    bool estimated = false, waited = false, untimed = false;
    for (size_t index = 0; index < sites->count_in_run; index++) {
        waited |= sites->items[index].wait_ns > 0;
        untimed |= sites->items[index].sum.time_ns == UNKNOWN;
        estimated |= sites->items[index].estimated && sites->items[index].sum.time_ns != UNKNOWN;
    }
    if (estimated)
        page_paragraph(page, ESTIMATE_MARK " ",
                       "An estimate, as only some of the calls were timed. "
                       "Counts and bytes are exact.");
    if (waited)
        page_paragraph(
            page, ESTIMATE_MARK " ",
            "Waiting is an estimate: the time beyond what like calls took at their fastest.");
    if (untimed)
        page_paragraph(page, PHRASE_UNKNOWN " ", "These calls were counted, and not timed.");
}

static void fill_outside(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct call_summary *call = row;
    *cell++ = phrase_text(call->key->name);
    *cell++ = phrase_where(&call->key->place);
    *cell++ = time_cell(call);
    *cell++ = phrase_count(call->sum.calls);
    spread_cells(cell, &call->time, phrase_time, call->estimated);
}

static void write_outside_run(struct page *page, const struct call_summaries *sites)
{
    static const struct grid_column columns[] = {
        {"Call", GRID_LABEL, false},   {"Where", GRID_LABEL, false}, {"Time", GRID_FIGURE, false},
        {"Calls", GRID_FIGURE, false}, SPREAD_COLUMNS(false),
    };
    grid_write(page, &(struct grid){"MPI start-up and shut-down, outside the measured time",
                                    GRID_COLUMNS(columns), .key_columns = 2,
                                    GRID_ROWS(sites->items + sites->count_in_run,
                                              sites->count - sites->count_in_run),
                                    .row_limit = SHORT_TABLE_ROWS, .fill = fill_outside,
                                    .amount = call_time_ns, .spell_amount = phrase_time});
}

void text_mpi_calls(struct page *page, const struct analysis *analysis)
{
    write_calls(page, "MPI functions", &analysis->functions, &analysis->job, false);
    write_calls(page, "MPI call sites", &analysis->sites, &analysis->job, true);
    write_footnotes(page, &analysis->sites);
    write_outside_run(page, &analysis->sites);
}
