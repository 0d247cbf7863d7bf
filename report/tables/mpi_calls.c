/* MPI functions and call sites, and their message sizes. */
#include "report/tables/callers.h"
#include "report/tables/cells.h"
#include "report/tables/code_cells.h"
#include "report/tables/subjects.h"

#include <stdlib.h>

ROW_FUNCTION(describe_size, const struct group *size)
{
    const struct mpi_size_row *bar = size->sum;
    wide_int end_bytes = numbers_sum(figure_max(1, bar->least_bytes), bar->least_bytes);
    PUT(row, "least_bytes", "At least", BYTES(bar->least_bytes), .role = CELL_KEY);
    PUT(row, NULL, "Under", BYTES(end_bytes));
    PUT(row, "messages", "Messages", COUNT(bar->messages), .role = CELL_COST,
        .csv_column = "calls");
}

ROW_FUNCTION(describe_call, const struct call_summary *call)
{
    const struct source_place *place = &call->key->place;
    bool estimated = call->estimated;
    PUT(row, "name", "Call", TEXT(call->key->name), .role = CELL_KEY);
    if (call->is_site)
        put_site(row, "Where", place);
    PUT(row, "time_s", "Time", TIME(call->sum.time_ns), .role = CELL_COST, .estimated = estimated);
    PUT(row, NULL, "Share", SHARE(call->sum.time_ns, row->analysis->job.time.measured_ns));
    PUT(row, "wait_s", "Waiting", TIME(call->wait_ns), .estimated = true, .blank_if_zero = true);
    PUT(row, "calls", "Calls", COUNT(call->sum.calls));
    PUT(row, "timed_calls", NULL, COUNT(call->sum.timed_calls));
    if (call->is_site) {
        put_site_function(row, place, false);
        put_routes(row, &call->routes, place, true);
    }
    put_spread(row, &call->time,
               (struct cell){TIME_SPREAD, .estimated = estimated, .starts_block = call->is_site});
    PUT(row, "bytes_sent", "Sent", BYTES(call->sum.bytes_sent), .blank_if_zero = true,
        .starts_block = true);
    PUT(row, "bytes_received", "Received", BYTES(call->sum.bytes_received), .blank_if_zero = true);
    PUT(row, "min_s", "Shortest call", TIME(call->sum.min_ns), .estimated = estimated);
    PUT(row, "max_s", "Longest call", TIME(call->sum.max_ns), .estimated = estimated);
    PUT(row, "estimated", NULL, FLAG(estimated));
    PUT(row, "outside_run", NULL, FLAG(call->outside_run));
    if (!call->is_site)
        return;
    PUT(row, "other", NULL, FLAG(place_is_unknown(place)));
    PUT(row, "sizes", NULL, LIST(ITEMS(call->sizes.items, call->sizes.count, describe_size)));
}

ROW_FUNCTION(describe_call_outside_run, const struct call_summary *call)
{
    PUT(row, "name", "Call", TEXT(call->key->name), .role = CELL_KEY);
    put_place(row, "Where", &call->key->place);
    PUT(row, "time_s", "Time", TIME(call->sum.time_ns), .role = CELL_COST,
        .estimated = call->estimated);
    PUT(row, "calls", "Calls", COUNT(call->sum.calls));
    put_spread(row, &call->time, (struct cell){TIME_SPREAD, .estimated = call->estimated});
    put_routes(row, &call->routes, &call->key->place, true);
}

static void note_marks(struct report_tables *tables, const struct call_summaries *sites)
{
    bool estimated = false, waited = false, untimed = false;
    for (size_t index = 0; index < sites->count_in_run; index++) {
        waited |= sites->items[index].wait_ns > 0;
        untimed |= sites->items[index].sum.time_ns == UNKNOWN;
        estimated |= sites->items[index].estimated && sites->items[index].sum.time_ns != UNKNOWN;
    }
    if (estimated)
        tables_note(
            tables, ESTIMATE_MARK " ",
            "An estimate, as only some of the calls were timed. Counts and bytes are exact.");
    if (waited)
        tables_note(
            tables, ESTIMATE_MARK " ",
            "Waiting is an estimate: the time beyond what like calls took at their fastest.");
    if (untimed)
        tables_note(tables, PHRASE_UNKNOWN " ", "These calls were counted, and not timed.");
}

ROW_FUNCTION(describe_site_size, const struct group *size)
{
    PUT(row, "name", "Call", TEXT(size->key->name), .role = CELL_KEY);
    put_site(row, "Where", &size->key->place);
    describe_size(row, size);
    put_site_function(row, &size->key->place, false);
}

void mpi_call_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct call_summaries *functions = &analysis->functions, *sites = &analysis->sites;
    ADD_TABLE(tables, "mpi.functions", "mpi_function", "MPI functions",
              ITEMS(functions->items, functions->count, describe_call),
              .shown = ITEMS(functions->items, functions->count_in_run, describe_call),
              .row_limit = TABLE_ROWS, .sums_cost = true);
    ADD_TABLE(tables, "mpi.sites", "mpi_site", "MPI call sites",
              ITEMS(sites->items, sites->count, describe_call),
              .shown = ITEMS(sites->items, sites->count_in_run, describe_call), .key_columns = 2,
              .row_limit = TABLE_ROWS, .sums_cost = true);
    note_marks(tables, sites);
    ADD_TABLE(tables, "mpi.sites", NULL, "MPI start-up and shut-down, outside the measured time",
              ITEMS(sites->items + sites->count_in_run, sites->count - sites->count_in_run,
                    describe_call_outside_run),
              .form = TABLE_VIEW, .key_columns = 2, .row_limit = SHORT_TABLE_ROWS,
              .sums_cost = true);
    tables_add_callers(tables, SITE_MPI);
    struct groups sizes =
        groups_sorted(sites->sizes, COLUMN(mpi_size_row, messages), &tables->arena);
    ADD_TABLE(tables, "mpi.sites.sizes", "mpi_size", "Message sizes, most frequent first",
              ITEMS(sizes.items, sizes.count, describe_site_size), .form = TABLE_NESTED,
              .key_columns = 2, .row_limit = TABLE_ROWS, .sums_cost = true, .cost_noun = "message");
}
