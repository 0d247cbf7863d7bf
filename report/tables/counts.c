/* Exact counts of calls and of lines. */
#include "report/tables/cells.h"
#include "report/tables/subjects.h"

#include <stdlib.h>

static void put_self(struct table_row *row, const struct call_arc_row *figures)
{
    PUT(row, "calls", "Calls", COUNT(figures->calls));
    PUT(row, "self_s", "Self", TIME(figures->self_ns), .role = CELL_COST, .csv_column = "time_s");
}

/* The context is the self time of all functions. */
ROW_FUNCTION(describe_function, const struct group *function)
{
    const struct call_arc_row *sum = function->sum;
    struct spread self = spread_of_group(function, COLUMN(call_arc_row, self_ns));
    struct spread of_calls = spread_of_group(function, COLUMN(call_arc_row, calls));
    PUT(row, NULL, "Function", FUNCTION(function->key->place.function));
    put_place(row, "Where", &function->key->place);
    put_self(row, sum);
    PUT(row, NULL, "Share", SHARE(sum->self_ns, *(const wide_int *)row->context));
    PUT(row, "total_s", "Total", TIME(sum->total_ns));
    put_spread(row, &self, (struct cell){TIME_SPREAD, .starts_block = true});
    bool is_exact = !of_calls.min_is_bound && !of_calls.max_is_bound;
    size_t calls = row->count;
    put_spread(row, is_exact ? &of_calls : &(struct spread){0},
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

/* Unknown for a thread's outermost calls. */
static struct source_place caller_of(const struct group *arc)
{
    const struct call_arc_row *sum = arc->sum;
    return place_of(arc->profile, sum->caller_module, sum->caller_offset);
}

ROW_FUNCTION(describe_arc, const struct group *arc)
{
    const struct call_arc_row *sum = arc->sum;
    struct source_place caller = caller_of(arc);
    if (caller.file || caller.module) {
        put_end(row, "caller", "Caller", &caller);
    } else {
        PUT(row, NULL, "Caller", FUNCTION(NULL), .label = "(outermost)");
        PUT(row, "caller", NULL, NO_OBJECT);
    }
    put_end(row, "callee", "Callee", &arc->key->place);
    put_self(row, sum);
    PUT(row, "total_s", "Total", TIME(sum->total_ns));
}

static int by_total_time(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    const struct call_arc_row *of_a = a->sum, *of_b = b->sum;
    int order = figure_order(of_b->total_ns, of_a->total_ns);
    order = order ? order : figure_order(of_b->calls, of_a->calls);
    if (order)
        return order;
    struct source_place from_a = caller_of(a), from_b = caller_of(b);
    order = place_order(&from_a, &from_b);
    return order ? order : group_key_order(a->key, b->key);
}

static void add_calls(struct report_tables *tables, const struct analysis *analysis)
{
    struct groups functions = analysis->called_functions;
    struct groups arcs =
        groups_divide(groups_gather(analysis->profile, ROWS_CALL_ARCS, true, &tables->arena),
                      COLUMN(call_arc_row, caller_module), &tables->arena);
    wide_int *self_ns = arena_array(&tables->arena, 1, sizeof *self_ns);
    if (!arcs.items || !self_ns)
        return;
    qsort(arcs.items, arcs.count, sizeof *arcs.items, by_total_time);
    FOR_EACH_GROUP (function, functions)
        figure_add(self_ns, group_value(function, COLUMN(call_arc_row, self_ns)));
    ADD_TABLE(tables, "calls.functions", "counted_function", "Instrumented functions",
              ITEMS(functions.items, functions.count, describe_function), .context = self_ns,
              .row_limit = TABLE_ROWS, .sums_cost = true);
    ADD_TABLE(tables, "calls.arcs", "counted_arc", "Calls between instrumented functions",
              ITEMS(arcs.items, arcs.count, describe_arc), .key_columns = 2,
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
    PUT(row, "count", "Count", COUNT(line->sum.count), .role = CELL_COST, .csv_column = "calls");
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
    if (analysis->called_functions.count > 0)
        add_calls(tables, analysis);
    else
        tables_add_unmeasured(tables, "calls");
    if (analysis->line_counts.count > 0)
        add_lines(tables, analysis);
    else
        tables_add_unmeasured(tables, "coverage");
}
