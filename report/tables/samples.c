/* What was sampled: the states, and the hot functions and lines. */
#include "report/tables/cells.h"
#include "report/tables/code_cells.h"
#include "report/tables/subjects.h"

#include <stdlib.h>

enum { LISTED_REGIONS = 6, LINES_PER_REGION = 4 };

ROW_FUNCTION(describe_method, const struct sample_analysis *samples)
{
    static const struct sampling_row unknown = {.period_ns = UNKNOWN, .longest_period_ns = UNKNOWN};
    const struct sampling_row *method = samples->method ? samples->method : &unknown;
    PUT(row, "period_s", NULL, TIME(method->period_ns));
    PUT(row, "longest_period_s", NULL,
        TIME(figure_max(method->period_ns, method->longest_period_ns)));
    PUT(row, "clock", NULL, TEXT(method->clock));
    PUT(row, "stacks", NULL, FLAG(samples->whole_stacks));
    PUT(row, "event", NULL, TEXT(method->event));
    PUT(row, "event_period", NULL, COUNT(method->event ? method->event_period : UNKNOWN));
    PUT(row, "unsampled_s", NULL, TIME(samples->unsampled_ns));
}

static struct sampled_view share_of_job(const struct table_row *row, const char *time_heading)
{
    return (struct sampled_view){time_heading, "Share",
                                 .whole_ns = row->analysis->job.time.measured_ns};
}

struct sampled_state {
    const char *name, *label;
    struct sample_figures figures;
};

ROW_FUNCTION(describe_state, const struct sampled_state *state)
{
    PUT(row, "state", NULL, TEXT(state->name), .role = CELL_KEY, .csv_column = "name");
    PUT(row, NULL, "State", TEXT(state->label));
    put_sampled(row, &state->figures, share_of_job(row, "Time"));
}

static struct sample_figures without_samples(wide_int time_ns)
{
    return (struct sample_figures){UNKNOWN, time_ns, UNKNOWN, UNKNOWN};
}

static bool counts_only_cpu_as_useful(const struct profile *profile)
{
    FOR_EACH_ROW (source_row, source, profile, ROWS_SOURCES)
        if (strcmp(source->name, OFF_CPU_SOURCE) == 0)
            return true;
    return false;
}

/* No sample is taken in the states that are off the CPU, so people get the ledgers' times. */
static void add_states(struct report_tables *tables, const struct analysis *analysis)
{
    const struct sample_analysis *samples = &analysis->samples;
    struct sampled_state *all = arena_array(&tables->arena, SAMPLE_STATE_COUNT, sizeof *all);
    struct sampled_state *shown = arena_array(&tables->arena, SAMPLE_STATE_COUNT + 1, sizeof *all);
    if (!all || !shown)
        return;
    size_t count = 0, shown_count = 0;
    for (int state = 0; state < SAMPLE_STATE_COUNT; state++) {
        struct sampled_state entry = {state_names[state].name, state_names[state].sample_label,
                                      samples->in_state[state]};
        if (state_is_off_cpu(state))
            entry.figures = without_samples(analysis->job.time.state_ns[state]);
        else if (!state_is_in(state, ALL_STATES & ~analysis->job.measured_states) ||
                 entry.figures.time_ns > 0)
            all[count++] = entry;
        if (state == SAMPLE_USEFUL || entry.figures.time_ns > 0 || entry.figures.events > 0)
            shown[shown_count++] = entry;
        if (state == SAMPLE_USEFUL)
            shown[shown_count++] = (struct sampled_state){
                "unsampled",
                counts_only_cpu_as_useful(analysis->profile) ? "Useful, but not sampled"
                                                             : "Useful, but off CPU or not sampled",
                without_samples(samples->unsampled_ns)};
    }
    ADD_TABLE(tables, "samples.states", "sampled_state", "Samples",
              ITEMS(all, count, describe_state),
              .shown = ITEMS(shown, shown_count, describe_state));
}

static void note_method(struct report_tables *tables, const struct sample_analysis *samples)
{
    const struct sampling_row *method = samples->method;
    struct phrase events = {""};
    if (samples->has_events)
        events = phrase_format(
            " There are %s of %s, one for each %s.",
            phrase_count_of(samples->in_state[SAMPLE_USEFUL].event_samples, "useful sample").text,
            phrase_event(samples).text, phrase_count(method->event_period).text);
    struct phrase later = {""};
    if (method->longest_period_ns != UNKNOWN)
        later =
            phrase_format(" (%s late in a long run)", phrase_time(method->longest_period_ns).text);
    tables_note(tables, "",
                "A thread is sampled after each %s of CPU time%s%s, so not while it sleeps, waits "
                "for I/O or waits for a core. A count of N samples is uncertain by about the "
                "square root of N.%s Only useful work is in the hot functions and lines.",
                phrase_time(method->period_ns).text,
                strcmp(method->clock, "user") == 0 ? " outside the kernel" : "", later.text,
                events.text);
}

ROW_FUNCTION(describe_thread, const struct hot_thread *thread)
{
    put_rank_and_thread(row, thread->rank, thread->thread);
    put_hot_figures(row, &thread->figures);
}

/* A rank's first thread stands for all of them. */
ROW_FUNCTION(describe_rank, const struct hot_thread *thread)
{
    size_t next = row->index;
    if (next > 0 && thread[-1].rank == thread->rank)
        return;
    struct hot_thread rank = hotspot_next_rank(row->outer_item, &next);
    PUT(row, "rank", "Rank", RANK(rank.rank), .role = CELL_KEY);
    put_hot_figures(row, &rank.figures);
}

static void put_caller_fields(struct table_row *row, const struct code_line *line,
                              const struct code_function *entry)
{
    if (!line) {
        PUT(row, "caller", NULL, NO_OBJECT);
        return;
    }
    size_t caller = row_open_object(row, "caller");
    put_line_fields(row, line);
    PUT(row, "entry", NULL, TEXT(entry_name(entry)));
    row_close_object(row, caller);
}

static void put_parts(struct table_row *row, const struct hotspot *hot)
{
    put_spread(row, &hot->time, (struct cell){TIME_SPREAD, .starts_block = true});
    PUT(row, "ranks", NULL, LIST(ITEMS(hot->threads, hot->thread_count, describe_rank)));
    PUT(row, "threads", NULL, LIST(ITEMS(hot->threads, hot->thread_count, describe_thread)));
}

static void put_main_caller(struct table_row *row, const struct hotspot *hot)
{
    const struct hot_call *call = &hot->main_call;
    const struct code_line *line =
        call->line && call->line->function != hot->function ? call->line : NULL;
    PUT(row, NULL, "Most from", PLACE(line ? code_line_place(line) : UNKNOWN_PLACE),
        .can_be_cut = true, .starts_block = true,
        .label = LABEL(row, phrase_called_from(hot->function, call->entry, line)));
    put_caller_fields(row, line, call->entry);
}

ROW_FUNCTION(describe_function, const struct hotspot *hot)
{
    put_code_name(row, "Function", hot->function);
    put_code_fields(row, hot->function);
    put_sampled(row, &hot->figures.self, share_of_job(row, "Self"));
    PUT(row, "total_s", "Total", TIME(hot->figures.total_ns));
    PUT(row, "waiting_s", NULL, TIME(hot->figures.waiting_ns));
    put_code_home(row, "In", hot->function);
    PUT(row, NULL, NULL, TEXT(hot->function->module_name), .page_heading = "Module");
    put_main_caller(row, hot);
    put_parts(row, hot);
}

static void put_line(struct table_row *row, const struct hotspot *hot)
{
    PUT(row, NULL, "Where", PLACE(code_line_place(hot->line)), .role = CELL_KEY, .can_be_cut = true,
        .label = hot->line->file ? NULL : LABEL(row, phrase_code_where(hot->line)));
    put_code_name(row, "Function", hot->function);
    put_line_fields(row, hot->line);
}

ROW_FUNCTION(describe_line, const struct hotspot *hot)
{
    put_line(row, hot);
    put_hot_figures(row, &hot->figures);
    put_parts(row, hot);
}

/* A library's line comes once for each line of the program that called it. */
static void put_called_line(struct table_row *row, const struct hotspot *hot,
                            struct sampled_view view)
{
    put_line(row, hot);
    PUT(row, NULL, "Called from", PLACE(hot->caller ? code_line_place(hot->caller) : UNKNOWN_PLACE),
        .role = CELL_KEY, .can_be_cut = true,
        .label = LABEL(row, phrase_called_from(hot->function, hot->main_call.entry, hot->caller)));
    put_caller_fields(row, hot->caller, hot->main_call.entry);
    put_sampled(row, &hot->figures.self, view);
}

ROW_FUNCTION(describe_called_line, const struct hotspot *hot)
{
    put_called_line(row, hot, share_of_job(row, "Self"));
    put_spread(row, &hot->time, (struct cell){TIME_SPREAD, .starts_block = true});
}

ROW_FUNCTION(describe_event_line, const struct hotspot *hot)
{
    struct sampled_view view = share_of_job(row, "Self");
    view.costs_events = true;
    put_called_line(row, hot, view);
}

static int most_events_first(const void *left, const void *right)
{
    const struct hotspot *a = *(void *const *)left, *b = *(void *const *)right;
    int order = figure_order(b->figures.self.events, a->figures.self.events);
    return order ? order : hotspot_order(a, b);
}

static void add_lines(struct report_tables *tables, const struct sample_analysis *samples)
{
    const struct hotspots *lines = &samples->lines_by_caller;
    struct hotspot **called = NULL, **with_events = NULL;
    size_t called_count = 0, event_count = 0;
    for (size_t index = 0; index < lines->count; index++) {
        if (lines->items[index]->caller)
            ARENA_APPEND(&tables->arena, called, called_count, lines->items[index]);
        if (lines->items[index]->figures.self.events > 0)
            ARENA_APPEND(&tables->arena, with_events, event_count, lines->items[index]);
    }
    if (with_events)
        qsort(with_events, event_count, sizeof(void *), most_events_first);
    ADD_TABLE(tables, "samples.lines", "sampled_line", "Hot lines",
              POINTERS(samples->lines.items, samples->lines.count_sampled, describe_line),
              .shown = POINTERS(lines->items, lines->count_sampled, describe_called_line),
              .key_columns = 2, .row_limit = TABLE_ROWS, .sums_cost = true);
    /* People see these among the hot lines. */
    ADD_TABLE(tables, "samples.library_calls", "sampled_library_call", NULL,
              POINTERS(called, called_count, describe_called_line));
    if (samples->has_events)
        ADD_TABLE(tables, "samples.lines", NULL,
                  tables_text(tables, "Lines with most %s", phrase_event(samples).text),
                  POINTERS(with_events, event_count, describe_event_line), .form = TABLE_VIEW,
                  .key_columns = 2, .row_limit = SHORT_TABLE_ROWS, .sums_cost = true);
}

ROW_FUNCTION(describe_own_line, const struct hotspot *hot)
{
    const struct code_function *entry = hot->function == hot->line->function ? NULL : hot->function;
    PUT(row, NULL, "Where", PLACE(code_line_place(hot->line)), .role = CELL_KEY, .can_be_cut = true,
        .label = hot->line->file ? NULL : LABEL(row, phrase_code_where(hot->line)));
    put_code_name(row, "Function", hot->line->function);
    put_line_fields(row, hot->line);
    PUT(row, "entry", "Calls", FUNCTION(entry_name(entry)), .role = CELL_KEY,
        .label = entry ? NULL : "");
    PUT(row, "entry_module", NULL, TEXT(entry ? entry->module_name : NULL));
    put_sampled(row, &hot->figures.self, share_of_job(row, "Time"));
    put_spread(row, &hot->time, (struct cell){TIME_SPREAD, .starts_block = true});
}

/* With no library but the language's own, the hot lines say as much. */
static void add_own_lines(struct report_tables *tables, const struct hotspots *lines)
{
    bool has_library = false;
    for (size_t index = 0; index < lines->count_sampled; index++) {
        const struct hotspot *hot = lines->items[index];
        has_library |=
            hot->function != hot->line->function && hot->function->origin == ORIGIN_LIBRARY;
    }
    ADD_TABLE(tables, "samples.own_lines", "sampled_own_line",
              "Your hot lines, with the libraries that they call",
              POINTERS(lines->items, lines->count_sampled, describe_own_line), .key_columns = 3,
              .row_limit = SHORT_TABLE_ROWS, .sums_cost = true, .is_redundant = !has_library);
}

ROW_FUNCTION(describe_inner_line, const struct hotspot *hot)
{
    put_called_line(row, hot, (struct sampled_view){0});
}

ROW_FUNCTION(describe_region, const struct hot_region *region)
{
    put_place(row, "Region", &region->place);
    put_sampled(row, &region->useful, share_of_job(row, "Self"));
    PUT(row, "lines", NULL,
        LIST(POINTERS(region->lines.items, region->lines.count, describe_inner_line)));
}

struct region_line {
    const struct hot_region *region;
    size_t index;
    bool is_minor;
};

ROW_FUNCTION(describe_region_line, const struct region_line *line)
{
    const struct hot_region *region = line->region;
    size_t object = row_open_object(row, "region");
    PUT(row, NULL, "Region", PLACE(region->place), .role = CELL_KEY, .can_be_cut = true,
        .label = line->index > 0 ? "" : NULL);
    put_place_fields(row, &region->place);
    row_close_object(row, object);
    put_called_line(row, region->lines.items[line->index],
                    (struct sampled_view){"Self", "Of region", .whole_ns = region->useful.time_ns});
    row->is_minor = line->is_minor;
}

static void add_regions(struct report_tables *tables, const struct hot_regions *regions)
{
    size_t count = 0, sampled = 0;
    for (size_t index = 0; index < regions->count; index++)
        count += regions->items[index]->lines.count;
    struct region_line *lines = arena_array(&tables->arena, count, sizeof *lines);
    if (!lines)
        return;
    /* Lines that have only events go last, and people do not see them. */
    for (size_t index = 0, last = count; index < regions->count; index++) {
        const struct hot_region *region = regions->items[index];
        for (size_t line = 0; line < region->lines.count; line++)
            lines[line < region->lines.count_sampled ? sampled++ : --last] = (struct region_line){
                region, line, index >= LISTED_REGIONS || line >= LINES_PER_REGION};
    }
    ADD_TABLE(tables, "samples.regions", "sampled_region", NULL,
              POINTERS(regions->items, regions->count, describe_region));
    ADD_TABLE(tables, "samples.regions.lines", "sampled_region_line",
              "Hot lines of each OpenMP region", ITEMS(lines, count, describe_region_line),
              .shown = ITEMS(lines, sampled, describe_region_line), .form = TABLE_NESTED,
              .key_columns = 2, .sums_cost = true);
}

void sample_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct sample_analysis *samples = &analysis->samples;
    const struct hotspots *functions = &samples->functions;
    if (!samples->measured) {
        tables_add_unmeasured(tables, "samples");
        return;
    }
    ADD_TABLE(tables, "samples", "sampling", NULL, ITEMS(samples, 1, describe_method),
              .form = TABLE_RECORD);
    add_states(tables, analysis);
    if (samples->method)
        note_method(tables, samples);
    add_own_lines(tables, &samples->own_lines);
    ADD_TABLE(tables, "samples.functions", "sampled_function", "Hot functions",
              POINTERS(functions->items, functions->count, describe_function),
              .shown = POINTERS(functions->items, functions->count_sampled, describe_function),
              .row_limit = TABLE_ROWS, .sums_cost = true);
    add_lines(tables, samples);
    add_regions(tables, &samples->regions);
}
