/* The "calls" and "coverage" objects of the JSON view. */
#include "report/json/sections.h"

static json_t *figures_value(const struct call_arc_row *figures)
{
    return OBJECT({"calls", value_number(figures->calls)},
                  {"self_s", value_seconds(figures->self_ns)},
                  {"total_s", value_seconds(figures->total_ns)});
}

static json_t *count_spread_value(const struct spread *spread)
{
    if (spread->ranks == 0 || spread->min_is_bound || spread->max_is_bound)
        return json_null();
    return OBJECT({"min", value_number(spread->min)}, {"min_rank", value_number(spread->min_rank)},
                  {"max", value_number(spread->max)}, {"max_rank", value_number(spread->max_rank)});
}

static json_t *function_value(const void *item)
{
    const struct called_function *function = item;
    return OBJECT({NULL, value_place(function->place)}, {NULL, figures_value(&function->figures)},
                  {"over_ranks", value_time_spread(&function->self)},
                  {"calls_over_ranks", count_spread_value(&function->calls)});
}

static json_t *arc_value(const void *item)
{
    const struct exact_arc *arc = item;
    bool has_caller = arc->caller.file || arc->caller.module;
    return OBJECT({"caller", has_caller ? value_place(&arc->caller) : json_null()},
                  {"callee", value_place(arc->callee)}, {NULL, figures_value(&arc->figures)});
}

json_t *json_view_calls(const struct analysis *analysis)
{
    const struct exact_calls *calls = &analysis->calls;
    if (calls->function_count == 0)
        return json_null();
    return OBJECT({"functions", ARRAY(calls->functions, calls->function_count, function_value)},
                  {"arcs", ARRAY(calls->arcs, calls->arc_count, arc_value)});
}

static json_t *rank_value(const void *item)
{
    const struct line_count_row *row = item;
    return OBJECT({"rank", value_rank(row->rank)}, {"count", value_number(row->count)});
}

static json_t *line_value(const void *item)
{
    const struct line_count *line = item;
    return OBJECT({"file", value_text(line->place.file)}, {"line", value_number(line->place.line)},
                  {"count", value_number(line->count)},
                  {"ranks", ARRAY(line->ranks, line->rank_count, rank_value)});
}

json_t *json_view_coverage(const struct analysis *analysis)
{
    const struct line_counts *lines = &analysis->line_counts;
    if (lines->count == 0)
        return json_null();
    return OBJECT({"lines", ARRAY(lines->items, lines->count, line_value)});
}
