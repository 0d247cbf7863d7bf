#include "report/tables/code_cells.h"

#include "report/tables/code_phrases.h"

void put_code_name(struct table_row *row, const char *heading, const struct code_function *function)
{
    PUT(row, NULL, heading, FUNCTION(function->name),
        .label = function->name ? NULL : LABEL(row, phrase_code(function)));
}

void put_code_home(struct table_row *row, const char *heading, const struct code_function *function)
{
    struct source_place home = {function->name,   function->file,        UNKNOWN,
                                function->module, function->module_name, UNKNOWN};
    PUT(row, NULL, heading, PLACE(home), .role = CELL_KEY,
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
