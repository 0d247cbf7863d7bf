#include "report/tables/code_cells.h"

#include "common/base/text.h"

enum { HOME_COLUMNS = 30, EVENT_COLUMNS = 24, NAMESAKE_COLUMNS = 60 };

struct phrase phrase_code_home(const struct code_function *function)
{
    if (!function->file)
        return phrase_text(function->module_name);
    struct phrase file = phrase_keep_end(phrase_text(text_base_name(function->file)), HOME_COLUMNS);
    if (!function->has_namesake)
        return file;
    return phrase_format("%s, %s", file.text,
                         phrase_keep_start(function->module_name, HOME_COLUMNS).text);
}

struct phrase phrase_code_distinct(const struct code_function *function)
{
    if (!function->has_namesake || function->is_wait)
        return phrase_code(function);
    return phrase_format("%s (%s)", phrase_keep_end(phrase_code(function), NAMESAKE_COLUMNS).text,
                         phrase_keep_end(phrase_code_home(function), HOME_COLUMNS).text);
}

struct phrase phrase_code_where(const struct code_line *line)
{
    struct source_place place = code_line_place(line);
    return line->file ? phrase_where(&place) : phrase_text(place.module_name);
}

struct phrase phrase_code_caller(const struct code_line *line)
{
    if (!line)
        return phrase_text("");
    return line->file ? phrase_code_where(line) : phrase_code(line->function);
}

struct phrase phrase_event(const struct sample_analysis *samples)
{
    return phrase_keep_start(samples->has_events ? samples->method->event : "", EVENT_COLUMNS);
}

void put_code_name(struct table_row *row, const char *heading, const struct code_function *function)
{
    PUT(row, NULL, heading, FUNCTION(function->name),
        .label = function->name ? NULL : LABEL(row, phrase_code(function)));
}

void put_code_home(struct table_row *row, const char *heading, const struct code_function *function)
{
    PUT(row, NULL, heading, PLACE(code_function_place(function)), .role = CELL_KEY,
        .label = LABEL(row, phrase_code_home(function)));
}

void put_code_fields(struct table_row *row, const struct code_function *function)
{
    PUT(row, "function", NULL, TEXT(function->name));
    PUT(row, "file", NULL, TEXT(function->file));
    PUT(row, "module", NULL, TEXT(function->module_name));
}

void put_line_fields(struct table_row *row, const struct code_line *line)
{
    PUT(row, "file", NULL, TEXT(line->file));
    PUT(row, "line", NULL, NUMBER(line->number));
    PUT(row, "function", NULL, TEXT(line->function->name));
    PUT(row, "module", NULL, TEXT(line->function->module_name));
}

void put_sampled(struct table_row *row, const struct sample_figures *figures,
                 struct sampled_view view)
{
    const struct sample_analysis *samples = &row->analysis->samples;
    bool has_events = samples->has_events;
    PUT(row, "self_s", view.time_heading, TIME(figures->time_ns), .csv_column = "time_s",
        .role = view.costs_events ? CELL_FIGURE : CELL_COST);
    PUT(row, NULL, view.share_heading, SHARE(figures->time_ns, view.whole_ns));
    PUT(row, "samples", "Samples", COUNT(figures->samples));
    PUT(row, "events", has_events ? samples->method->event : NULL,
        COUNT(has_events ? figures->events : UNKNOWN),
        .role = view.costs_events ? CELL_COST : CELL_FIGURE,
        .estimated = figures->events != figures->event_samples);
    PUT(row, "event_samples", NULL, COUNT(has_events ? figures->event_samples : UNKNOWN));
}

void put_hot_figures(struct table_row *row, const struct hot_figures *figures)
{
    size_t first = row->count;
    put_sampled(row, &figures->self, (struct sampled_view){0});
    row_hide_from(row, first);
    PUT(row, "total_s", NULL, TIME(figures->total_ns));
    PUT(row, "waiting_s", NULL, TIME(figures->waiting_ns));
}
