/* Exact counts of calls and of lines. */
#include "report/text/sections.h"

static void fill_function(const void *row, const void *context, struct phrase *cell)
{
    const struct called_function *function = row;
    const struct exact_calls *all = context;
    *cell++ = phrase_function(function->place);
    *cell++ = phrase_where(function->place);
    *cell++ = phrase_count(function->figures.calls);
    *cell++ = phrase_time(function->figures.self_ns);
    *cell++ = phrase_share(function->figures.self_ns, all->self_ns);
    *cell++ = phrase_time(function->figures.total_ns);
    spread_cells(cell, &function->self, phrase_time, false);
}

static wide_int function_self_ns(const void *row)
{
    return ((const struct called_function *)row)->figures.self_ns;
}

static struct phrase name_or_place(const struct source_place *place)
{
    return place->function ? phrase_function(place) : phrase_where(place);
}

static void fill_arc(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct exact_arc *arc = row;
    bool has_caller = arc->caller.file || arc->caller.module;
    *cell++ = has_caller ? name_or_place(&arc->caller) : phrase_text("(outermost)");
    *cell++ = name_or_place(arc->callee);
    *cell++ = phrase_count(arc->figures.calls);
    *cell++ = phrase_time(arc->figures.self_ns);
    *cell = phrase_time(arc->figures.total_ns);
}

static void write_calls(struct page *page, const struct exact_calls *calls)
{
    static const struct grid_column functions[] = {
        {"Function", GRID_NAME, false}, {"Where", GRID_LABEL, false},
        {"Calls", GRID_FIGURE, false},  {"Self", GRID_FIGURE, false},
        {"Share", GRID_FIGURE, false},  {"Total", GRID_FIGURE, false},
        SPREAD_COLUMNS(true),
    };
    static const struct grid_column arcs[] = {
        {"Caller", GRID_NAME, false}, {"Callee", GRID_NAME, false},  {"Calls", GRID_FIGURE, false},
        {"Self", GRID_FIGURE, false}, {"Total", GRID_FIGURE, false},
    };
    grid_write(page,
               &(struct grid){"Instrumented functions", GRID_COLUMNS(functions), .key_columns = 1,
                              GRID_ROWS(calls->functions, calls->function_count),
                              .row_limit = TABLE_ROWS, .fill = fill_function, .context = calls,
                              .amount = function_self_ns, .spell_amount = phrase_time});
    grid_write(page, &(struct grid){"Calls between instrumented functions", GRID_COLUMNS(arcs),
                                    .key_columns = 2, GRID_ROWS(calls->arcs, calls->arc_count),
                                    .row_limit = TABLE_ROWS, .fill = fill_arc});
    if (calls->function_count > 0)
        page_paragraph(page, "",
                       "Self time is elapsed time, with waits, uninstrumented callees and the cost "
                       "of counting in it; a share is of all self time. A recursive call adds "
                       "nothing to a total.");
}

static void fill_line(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct line_count *line = row;
    *cell++ = phrase_where(&line->place);
    *cell++ = phrase_count(line->count);
    spread_cells(cell, &line->over_ranks, phrase_count, false);
}

static void write_lines(struct page *page, const struct analysis *analysis)
{
    static const struct grid_column columns[] = {
        {"Where", GRID_LABEL, false}, {"Count", GRID_FIGURE, false}, SPREAD_COLUMNS(false)};
    const struct line_counts *lines = &analysis->line_counts;
    if (lines->count_run == 0)
        return;
    grid_write(page, &(struct grid){"Lines that ran most often", GRID_COLUMNS(columns),
                                    .key_columns = 1, GRID_ROWS(lines->items, lines->count_run),
                                    .row_limit = TABLE_ROWS, .fill = fill_line});
    page_paragraph(page, "", "%s of %s with a counter ran; `mpiprof annotate` shows them all.",
                   phrase_count((int64_t)lines->count_run).text,
                   phrase_count_of((int64_t)lines->count, "line").text);
    if (analysis->job.threads.max > 1)
        page_paragraph(page, "",
                       "Threads lose counts unless the code was compiled with -fopenmp, -pthread "
                       "or -fprofile-update=atomic.");
}

void text_counts(struct page *page, const struct analysis *analysis)
{
    write_calls(page, &analysis->calls);
    write_lines(page, analysis);
}
