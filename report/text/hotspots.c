/* The flat profiles: the hot functions and lines. */
#include "report/base/figures.h"
#include "report/text/grid_major.h"
#include "report/text/hot_phrases.h"
#include "report/text/sections.h"

#include <stdlib.h>

enum { LISTED_REGIONS = 6, LINES_PER_REGION = 4 };

// clang-format off
#define LINE_COLUMNS                                                                               \
    {"Where", GRID_NAME, false}, {"Function", GRID_NAME, false}, {"Called from", GRID_NAME, false}
// clang-format on

static const struct hotspot *hotspot_in(const void *row)
{
    return *(const struct hotspot *const *)row;
}

static wide_int self_ns(const void *row)
{
    return hotspot_in(row)->figures.self.time_ns;
}

static void fill_function(const void *row, const void *context, struct phrase *cell)
{
    const struct analysis *analysis = context;
    const struct hotspot *hot = hotspot_in(row);
    *cell++ = phrase_code(hot->function);
    cell =
        sample_cells(cell, &hot->figures.self, analysis->job.time.measured_ns, &analysis->samples);
    *cell++ = phrase_time(hot->figures.total_ns);
    *cell++ = phrase_code_home(hot->function);
    spread_cells(cell, &hot->time, phrase_time, false);
}

static void write_functions(struct page *page, const struct analysis *analysis)
{
    const struct hotspots *functions = &analysis->samples.functions;
    struct phrase event = phrase_event(&analysis->samples);
    const struct grid_column columns[] = {
        {"Function", GRID_NAME, false}, SAMPLE_COLUMNS("Self", "Share", event.text),
        {"Total", GRID_FIGURE, false},  {"In", GRID_LABEL, false},
        SPREAD_COLUMNS(true),
    };
    grid_write(page,
               &(struct grid){"Hot functions", GRID_COLUMNS(columns), .key_columns = 1,
                              GRID_ROWS(functions->items, functions->count_sampled),
                              .row_limit = TABLE_ROWS, .fill = fill_function, .context = analysis,
                              .amount = self_ns, .spell_amount = phrase_time});
}

static struct phrase *line_cells(struct phrase *cell, const struct hotspot *hot, wide_int whole_ns,
                                 const struct analysis *analysis)
{
    *cell++ = phrase_code_where(hot->line);
    *cell++ = phrase_code(hot->function);
    *cell++ = phrase_code_caller(hot->caller);
    return sample_cells(cell, &hot->figures.self, whole_ns, &analysis->samples);
}

static void fill_line(const void *row, const void *context, struct phrase *cell)
{
    const struct hotspot *hot = hotspot_in(row);
    const struct analysis *analysis = context;
    cell = line_cells(cell, hot, analysis->job.time.measured_ns, analysis);
    spread_cells(cell, &hot->time, phrase_time, false);
}

static void write_lines(struct page *page, const struct analysis *analysis)
{
    const struct hotspots *lines = &analysis->samples.lines_by_caller;
    struct phrase event = phrase_event(&analysis->samples);
    const struct grid_column columns[] = {LINE_COLUMNS, SAMPLE_COLUMNS("Self", "Share", event.text),
                                          SPREAD_COLUMNS(true)};
    grid_write(page, &(struct grid){"Hot lines", GRID_COLUMNS(columns), .key_columns = 2,
                                    GRID_ROWS(lines->items, lines->count_sampled),
                                    .row_limit = TABLE_ROWS, .fill = fill_line, .context = analysis,
                                    .amount = self_ns, .spell_amount = phrase_time});
}

static wide_int events_of(const void *row)
{
    return hotspot_in(row)->figures.self.events;
}

static int most_events_first(const void *a, const void *b)
{
    int order = figure_order(events_of(b), events_of(a));
    return order ? order : hotspot_order(hotspot_in(a), hotspot_in(b));
}

static void write_event_lines(struct page *page, const struct analysis *analysis)
{
    const struct hotspots *lines = &analysis->samples.lines_by_caller;
    const struct hotspot **rows = arena_array(&page->arena, lines->count, sizeof(void *));
    if (!rows)
        return;
    size_t count = 0;
    for (size_t index = 0; index < lines->count; index++)
        if (lines->items[index]->figures.self.events > 0)
            rows[count++] = lines->items[index];
    qsort(rows, count, sizeof(void *), most_events_first);
    struct phrase event = phrase_event(&analysis->samples);
    const struct grid_column columns[] = {LINE_COLUMNS,
                                          SAMPLE_COLUMNS("Self", "Share", event.text)};
    grid_write(page,
               &(struct grid){phrase_format("Lines with most %s", event.text).text,
                              GRID_COLUMNS(columns), .key_columns = 2, GRID_ROWS(rows, count),
                              .row_limit = SHORT_TABLE_ROWS, .fill = fill_line, .context = analysis,
                              .amount = events_of, .spell_amount = phrase_count});
}

struct region_line {
    const struct hotspot *hot; /* first, for self_ns() */
    const struct hot_region *region;
    bool is_major;
};

static void fill_region_line(const void *row, const void *context, struct phrase *cell)
{
    const struct region_line *line = row;
    bool is_first = line->hot == line->region->lines.items[0];
    *cell++ = is_first ? phrase_where(&line->region->place) : phrase_text("");
    line_cells(cell, line->hot, line->region->useful.time_ns, context);
}

static bool region_line_is_major(const void *row, const void *context)
{
    (void)context;
    return ((const struct region_line *)row)->is_major;
}

static void write_regions(struct page *page, const struct analysis *analysis)
{
    const struct hot_regions *regions = &analysis->samples.regions;
    struct region_line *rows =
        arena_array(&page->arena, analysis->samples.samples.count, sizeof *rows);
    size_t count = 0;
    for (size_t index = 0; rows && index < regions->count; index++) {
        const struct hot_region *region = regions->items[index];
        for (size_t line = 0; line < region->lines.count_sampled; line++)
            rows[count++] = (struct region_line){region->lines.items[line], region,
                                                 index < LISTED_REGIONS && line < LINES_PER_REGION};
    }
    struct phrase event = phrase_event(&analysis->samples);
    const struct grid_column columns[] = {{"Region", GRID_NAME, false},
                                          LINE_COLUMNS,
                                          SAMPLE_COLUMNS("Self", "Of region", event.text)};
    grid_write_major(page,
                     &(struct grid){"Hot lines of each OpenMP region", GRID_COLUMNS(columns),
                                    .key_columns = 2, GRID_ROWS(rows, count), .row_limit = count,
                                    .fill = fill_region_line, .context = analysis,
                                    .amount = self_ns, .spell_amount = phrase_time},
                     region_line_is_major);
}

void text_hotspots(struct page *page, const struct analysis *analysis)
{
    write_functions(page, analysis);
    write_lines(page, analysis);
    write_event_lines(page, analysis);
    write_regions(page, analysis);
}
