/* The times of one rank or thread beside the job's mean. */
#include "report/tables/cells.h"
#include "report/tables/code_cells.h"
#include "report/tables/subjects.h"

ROW_FUNCTION(describe_selection, const struct comparison *comparison)
{
    PUT(row, "rank", NULL, NUMBER(comparison->selection.rank));
    PUT(row, "thread", NULL, NUMBER(comparison->selection.thread));
    size_t mean = row_open_object(row, "job_mean");
    put_time_split(row, &comparison->mean);
    row_close_object(row, mean);
}

static void put_sides(struct table_row *row, const struct compared_time *item)
{
    bool is_known = item->time_ns != UNKNOWN && item->mean_ns != UNKNOWN;
    wide_int change_ns = item->time_ns - item->mean_ns;
    PUT(row, "time_s", "Time", TIME(item->time_ns), .role = CELL_COST);
    PUT(row, "job_mean_s", "Job mean", TIME(item->mean_ns));
    PUT(row, NULL, "Difference", TIME(is_known ? figure_size(change_ns) : UNKNOWN),
        .sign = figure_order(change_ns, 0));
}

ROW_FUNCTION(describe_state, const struct compared_time *item)
{
    PUT(row, "name", "State", NAME(item->key.name), .role = CELL_KEY);
    put_sides(row, item);
}

ROW_FUNCTION(describe_function, const struct compared_time *item)
{
    PUT(row, "name", NULL, TEXT(item->key.name));
    put_code_name(row, "Function", item->function);
    put_code_home(row, "Where", item->function);
    put_place_fields(row, &item->key.place);
    put_sides(row, item);
}

/* The context is the heading of the names. */
ROW_FUNCTION(describe_site, const struct compared_time *item)
{
    PUT(row, "name", row->context, NAME(item->key.name), .role = CELL_KEY);
    put_place(row, "Where", &item->key.place);
    PUT(row, NULL, NULL, FUNCTION(item->key.place.function), .page_heading = "Function");
    put_sides(row, item);
}

static void add_states(struct report_tables *tables, const struct analysis *analysis)
{
    const struct time_split *own = &analysis->job.time, *mean = &analysis->comparison.mean;
    state_set shown = analysis->job.notable_states | analysis_of_job(analysis)->job.notable_states;
    struct compared_time *items = NULL;
    size_t count = 0;
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        if (state_is_in(state, shown))
            ARENA_APPEND(&tables->arena, items, count,
                         (struct compared_time){.key.name = state_names[state].label,
                                                .time_ns = own->state_ns[state],
                                                .mean_ns = mean->state_ns[state]});
    ARENA_APPEND(&tables->arena, items, count,
                 (struct compared_time){
                     .key.name = "All", .time_ns = own->measured_ns, .mean_ns = mean->measured_ns});
    ADD_TABLE(tables, "selection.states", "selected_state", "Thread time beside the job's mean",
              ITEMS(items, count, describe_state));
}

void selection_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct comparison *sides = &analysis->comparison;
    if (!sides->whole) {
        tables_add_unmeasured(tables, "selection");
        return;
    }
    ADD_TABLE(tables, "selection", "selection", NULL, ITEMS(sides, 1, describe_selection),
              .form = TABLE_RECORD);
    add_states(tables, analysis);
    sides = &analysis_by_place(analysis)->comparison;
    ADD_TABLE(tables, "selection.functions", "selected_function",
              "Hot functions beside the job's mean",
              ITEMS(sides->functions.items, sides->functions.count, describe_function),
              .row_limit = SHORT_TABLE_ROWS);
    ADD_TABLE(tables, "selection.mpi_sites", "selected_mpi_site",
              "MPI call sites beside the job's mean",
              ITEMS(sides->sites.items, sides->sites.count, describe_site), .context = "Call",
              .row_limit = SHORT_TABLE_ROWS);
    ADD_TABLE(tables, "selection.openmp_waits", "selected_openmp_wait",
              "OpenMP waits beside the job's mean",
              ITEMS(sides->waits.items, sides->waits.count, describe_site), .context = "Construct",
              .row_limit = SHORT_TABLE_ROWS);
}
