#include "report/tables/code_cells.h"

#include "common/base/text.h"
#include "report/tables/cells.h"

#include <string.h>

enum { HOME_COLUMNS = 30, EVENT_COLUMNS = 24, NAMESAKE_COLUMNS = 60 };

struct phrase phrase_code_home(const struct code_function *function)
{
    if (!function->file)
        return phrase_text(function->module_name);
    struct phrase file = phrase_keep_end(phrase_text(text_base_name(function->file)), HOME_COLUMNS);
    if (!function->has_namesake)
        return file;
    /* A script is its own module, so its folder tells more. */
    const char *name = text_base_name(function->file);
    if (function->module_name && strcmp(name, function->module_name) == 0) {
        const char *folder = name - (name > function->file);
        while (folder > function->file && folder[-1] != '/')
            folder--;
        return phrase_keep_end(phrase_text(folder), HOME_COLUMNS);
    }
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

struct phrase phrase_called_from(const struct code_function *function,
                                 const struct code_function *entry, const struct code_line *line)
{
    if (!line || !entry_name(entry) || entry == function)
        return phrase_code_caller(line);
    return phrase_format("%s %s %s", phrase_entry(entry).text, line->file ? "at" : "in",
                         phrase_code_caller(line).text);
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
    PUT(row, "under", NULL, TEXT(function->under));
}

void put_line_fields(struct table_row *row, const struct code_line *line)
{
    PUT(row, "file", NULL, TEXT(line->file));
    PUT(row, "line", NULL, NUMBER(line->number));
    PUT(row, "function", NULL, TEXT(line->function->name));
    PUT(row, "module", NULL, TEXT(line->function->module_name));
    PUT(row, "under", NULL, TEXT(line->function->under));
}

ROW_FUNCTION(describe_route, const struct route *route)
{
    struct source_place place = route_place(route);
    put_place_fields(row, &place);
    PUT(row, "entry", NULL, TEXT(route_entry_name(route)));
    PUT(row, "time_s", NULL, TIME(route->time_ns));
    PUT(row, "estimated", NULL, FLAG(route->estimated));
}

static struct phrase phrase_main_route(const struct route *route)
{
    struct source_place place = route_place(route);
    struct phrase label = place.file ? phrase_where(&place) : phrase_place(&place);
    if (route_entry_name(route))
        label = phrase_format("%s %s %s", phrase_entry(route->entry).text, place.file ? "at" : "in",
                              label.text);
    if (!route_is_nearly_all(route))
        text_append(label.text, sizeof label.text, " (%s%.0f%%)",
                    route->estimated ? ESTIMATE_MARK : "", 100 * route->share);
    return label;
}

void put_routes(struct table_row *row, const struct routes *routes, const struct source_place *site,
                bool starts_block)
{
    const struct route *route =
        routes->count && route_is_indirect(routes->items, site) ? routes->items : NULL;
    PUT(row, NULL, "Called from", PLACE(route ? route_place(route) : UNKNOWN_PLACE),
        .can_be_cut = true, .starts_block = starts_block,
        .label = route ? LABEL(row, phrase_main_route(route)) : "");
    PUT(row, "own_callers", NULL, LIST(ITEMS(routes->items, routes->count, describe_route)));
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
