/* Exact counts of calls and of lines. */
#include "report/tables/cells.h"
#include "report/tables/subjects.h"

static void put_self(struct table_row *row, const struct call_arc_row *figures)
{
    PUT(row, "calls", "Calls", COUNT(figures->calls));
    PUT(row, "self_s", "Self", TIME(figures->self_ns), .role = CELL_COST, .csv_column = "time_s");
}

ROW_FUNCTION(describe_function, const struct called_function *function)
{
    PUT(row, NULL, "Function", FUNCTION(function->place->function));
    put_place(row, "Where", function->place);
    put_self(row, &function->figures);
    PUT(row, NULL, "Share", SHARE(function->figures.self_ns, row->analysis->calls.self_ns));
    PUT(row, "total_s", "Total", TIME(function->figures.total_ns));
    put_spread(row, &function->self, (struct cell){TIME_SPREAD, .starts_block = true});

    bool is_exact = !function->calls.min_is_bound && !function->calls.max_is_bound;
    size_t calls = row->count;
    put_spread(row, is_exact ? &function->calls : &(struct spread){0},
               (struct cell){"calls_over_ranks", .type = CELL_COUNT});
    row_hide_from(row, calls);
}

static void put_end(struct table_row *row, const char *field, const char *heading,
                    const struct source_place *place)
{
    PUT(row, NULL, heading, FUNCTION(place->function),
        .label = place->function ? NULL : LABEL(row, phrase_where(place)));
    size_t object = row_open_object(row, field);
    put_place(row, NULL, place);
    row_close_object(row, object);
}

ROW_FUNCTION(describe_arc, const struct exact_arc *arc)
{
    if (arc->caller.file || arc->caller.module) {
        put_end(row, "caller", "Caller", &arc->caller);
    } else {
        PUT(row, NULL, "Caller", FUNCTION(NULL), .label = "(outermost)");
        PUT(row, "caller", NULL, NO_OBJECT);
    }
    put_end(row, "callee", "Callee", arc->callee);
    put_self(row, &arc->figures);
    PUT(row, "total_s", "Total", TIME(arc->figures.total_ns));
}

static void add_calls(struct report_tables *tables, const struct exact_calls *calls)
{
    ADD_TABLE(tables, "calls.functions", "counted_function", "Instrumented functions",
              ITEMS(calls->functions, calls->function_count, describe_function),
              .row_limit = TABLE_ROWS, .sums_cost = true);
    ADD_TABLE(tables, "calls.arcs", "counted_arc", "Calls between instrumented functions",
              ITEMS(calls->arcs, calls->arc_count, describe_arc), .key_columns = 2,
              .row_limit = TABLE_ROWS);
    tables_note(tables, "",
                "Self time is elapsed time, with waits, uninstrumented callees and the cost of "
                "counting in it; a share is of all self time. A recursive call adds nothing to a "
                "total.");
}

ROW_FUNCTION(describe_rank, const struct line_count_row *rank)
{
    PUT(row, "rank", "Rank", RANK(rank->rank), .role = CELL_KEY);
    PUT(row, "count", "Count", COUNT(rank->count), .role = CELL_COST);
}

ROW_FUNCTION(describe_line, const struct line_count *line)
{
    PUT(row, NULL, "Where", PLACE(line->place), .role = CELL_KEY);
    PUT(row, "file", NULL, TEXT(line->place.file));
    PUT(row, "line", NULL, NUMBER(line->place.line));
    PUT(row, "count", "Count", COUNT(line->count), .role = CELL_COST, .csv_column = "calls");
    put_spread(row, &line->over_ranks, (struct cell){"over_ranks", .type = CELL_COUNT});
    PUT(row, "ranks", NULL, LIST(ITEMS(line->ranks, line->rank_count, describe_rank)));
}

static void add_lines(struct report_tables *tables, const struct analysis *analysis)
{
    const struct line_counts *lines = &analysis->line_counts;
    ADD_TABLE(tables, "coverage.lines", "counted_line", "Lines that ran most often",
              ITEMS(lines->items, lines->count, describe_line),
              .shown = ITEMS(lines->items, lines->count_run, describe_line),
              .row_limit = TABLE_ROWS);
    if (lines->count_run == 0)
        return;
    tables_note(tables, "", "%s of %s with a counter ran; `mpiprof annotate` shows them all.",
                phrase_count((int64_t)lines->count_run).text,
                phrase_count_of((int64_t)lines->count, "line").text);
    if (analysis->job.threads.max > 1)
        tables_note(tables, "",
                    "Threads lose counts unless the code was compiled with -fopenmp, -pthread or "
                    "-fprofile-update=atomic.");
}

void count_tables(struct report_tables *tables, const struct analysis *analysis)
{
    if (analysis->calls.function_count > 0)
        add_calls(tables, &analysis->calls);
    else
        tables_add_unmeasured(tables, "calls");
    if (analysis->line_counts.count > 0)
        add_lines(tables, analysis);
    else
        tables_add_unmeasured(tables, "coverage");
}
