/* MPI functions and call sites, the paths that led to the sites, and their message sizes. */
#include "report/tables/cells.h"
#include "report/tables/code_cells.h"
#include "report/tables/subjects.h"

#include <stdlib.h>

enum { CALLERS_PER_PATH = 3 };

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
    PUT(row, NULL, call->is_site ? "Function" : NULL, FUNCTION(place->function));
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

/* One of the calls that led to a site. */
struct caller_step {
    const struct mpi_caller *caller;
    const struct code_line *line;
    size_t depth; /* 0 for the nearest */
    size_t path;  /* the position of its caller in the list of callers */
    bool is_minor;
};

struct caller_path {
    const struct mpi_caller *caller;
    const struct caller_step *steps;
    size_t step_count;
};

ROW_FUNCTION(describe_stack_line, const struct caller_step *step)
{
    put_line_fields(row, step->line);
}

ROW_FUNCTION(describe_path, const struct caller_path *path)
{
    const struct mpi_caller *caller = path->caller;
    bool estimated = caller->sum.timed_calls < caller->sum.calls;
    PUT(row, "name", NULL, TEXT(caller->name), .role = CELL_KEY);
    put_place(row, NULL, &caller->site);
    PUT(row, "call_path", NULL, NUMBER(row->index), .role = CELL_KEY);
    PUT(row, "calls", NULL, COUNT(caller->sum.calls), .estimated = estimated);
    PUT(row, "time_s", NULL, TIME(caller->sum.time_ns), .role = CELL_COST, .estimated = estimated);
    PUT(row, "estimated", NULL, FLAG(estimated));
    PUT(row, "stack", NULL, LIST(ITEMS(path->steps, path->step_count, describe_stack_line)));
}

ROW_FUNCTION(describe_step, const struct caller_step *step)
{
    const struct mpi_caller *caller = step->caller;
    bool estimated = caller->sum.timed_calls < caller->sum.calls;
    struct source_place place = code_line_place(step->line);
    /* Only a path's first line shows what all its lines share. */
    const char *shared = step->depth > 0 ? "" : NULL;
    PUT(row, "name", "Call", TEXT(caller->name), .label = shared);
    PUT(row, NULL, "Where", PLACE(caller->site), .label = shared);
    PUT(row, NULL, "Time", TIME(caller->sum.time_ns), .estimated = estimated, .label = shared);
    PUT(row, NULL, "Calls", COUNT(caller->sum.calls), .estimated = estimated, .label = shared);
    PUT(row, "call_path", NULL, NUMBER(step->path), .role = CELL_KEY);
    PUT(row, "depth", NULL, NUMBER(step->depth), .role = CELL_KEY);
    PUT(row, NULL, "Called from, nearest first", PLACE(place), .role = CELL_KEY, .can_be_cut = true,
        .label = LABEL(row, place.file ? phrase_place(&place) : phrase_code(step->line->function)));
    put_line_fields(row, step->line);
    row->is_minor = step->is_minor;
}

/* A site in main() has no callers, and so no steps. */
static void add_callers(struct report_tables *tables, const struct mpi_callers *callers)
{
    size_t count = 0, with_steps = 0;
    for (size_t index = 0; index < callers->count; index++)
        for (const struct call_path *at = callers->items[index]->callers; at; at = at->caller)
            count++;
    struct caller_path *paths = arena_array(&tables->arena, callers->count, sizeof *paths);
    struct caller_step *steps = arena_array(&tables->arena, count, sizeof *steps), *next = steps;
    if (!paths || !steps)
        return;
    for (size_t index = 0; index < callers->count; index++) {
        const struct mpi_caller *caller = callers->items[index];
        size_t depth = 0;
        with_steps += caller->callers != NULL;
        for (const struct call_path *at = caller->callers; at; at = at->caller, depth++)
            next[depth] =
                (struct caller_step){caller, at->line, depth, index,
                                     depth >= CALLERS_PER_PATH || with_steps > SHORT_TABLE_ROWS};
        paths[index] = (struct caller_path){caller, next, depth};
        next += depth;
    }
    ADD_TABLE(tables, "mpi.callers", "mpi_caller", NULL,
              ITEMS(paths, callers->count, describe_path));
    ADD_TABLE(tables, "mpi.callers.stack", "mpi_caller_step", "Callers of MPI call sites",
              ITEMS(steps, count, describe_step), .form = TABLE_NESTED, .key_columns = 2);
}

ROW_FUNCTION(describe_site_size, const struct group *size)
{
    PUT(row, "name", "Call", TEXT(size->key->name), .role = CELL_KEY);
    put_site(row, "Where", &size->key->place);
    describe_size(row, size);
    PUT(row, NULL, "Function", FUNCTION(size->key->place.function));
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
    if (analysis->samples.whole_stacks || analysis->samples.mpi_callers.count > 0)
        add_callers(tables, &analysis->samples.mpi_callers);
    else
        tables_add_unmeasured(tables, "mpi.callers");
    struct groups sizes =
        groups_sorted(sites->sizes, COLUMN(mpi_size_row, messages), &tables->arena);
    ADD_TABLE(tables, "mpi.sites.sizes", "mpi_size", "Message sizes, most frequent first",
              ITEMS(sizes.items, sizes.count, describe_site_size), .form = TABLE_NESTED,
              .key_columns = 2, .row_limit = TABLE_ROWS, .sums_cost = true, .cost_noun = "message");
}
