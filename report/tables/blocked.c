/* Where threads slept. */
#include "common/sources/sleeps/rows.h"
#include "report/tables/cells.h"
#include "report/tables/code_cells.h"
#include "report/tables/subjects.h"

ROW_FUNCTION(describe_thread, const struct blocked_thread *thread)
{
    put_rank_and_thread(row, thread->rank, thread->thread);
    PUT(row, "time_s", NULL, TIME(thread->time_ns));
}

ROW_FUNCTION(describe_site, const struct blocked_site *site)
{
    static const struct code_function no_function;
    static const struct code_line no_line = {&no_function, NULL, UNKNOWN};
    const struct code_line *line = site->line ? site->line : &no_line;
    PUT(row, NULL, "Where", PLACE(code_line_place(line)), .role = CELL_KEY, .can_be_cut = true,
        .label = !site->line  ? "(no place)"
                 : line->file ? NULL
                              : LABEL(row, phrase_code_where(line)));
    if (site->line)
        put_code_name(row, "Function", line->function);
    else
        PUT(row, NULL, "Function", FUNCTION(NULL), .label = "");
    put_line_fields(row, line);
    PUT(row, "reason", "Reason", NAME(site->reason), .role = CELL_KEY, .csv_column = "name",
        .label = blocked_reason_words(site->reason));
    PUT(row, "time_s", "Time", TIME(site->time_ns), .role = CELL_COST, .estimated = true);
    PUT(row, NULL, "Share", SHARE(site->time_ns, row->analysis->job.time.measured_ns));
    PUT(row, "estimated", NULL, FLAG(true));
    struct source_place place = site->line ? code_line_place(line) : UNKNOWN_PLACE;
    put_routes(row, (const struct routes *)row->context + row->index, &place, true);
    put_spread(row, &site->over_ranks,
               (struct cell){TIME_SPREAD, .estimated = true, .starts_block = true});
    PUT(row, "threads", NULL, LIST(ITEMS(site->threads, site->thread_count, describe_thread)));
}

/* Whatever the source's status, the rows hold all the blocked time. */
static const struct source_row *source_of_sleeps(const struct profile *profile)
{
    const struct source_row *found = NULL;
    FOR_EACH_ROW (source_row, source, profile, ROWS_SOURCES)
        if (strcmp(source->name, SLEEPS_SOURCE) == 0 && (!found || source->reason))
            found = source;
    return found;
}

void blocked_tables(struct report_tables *tables, const struct analysis *analysis)
{
    enum { LEAST_SHOWN_PART = 1000 };
    const struct blocked_sites *sites = &analysis->samples.blocked;
    const struct source_row *source = source_of_sleeps(analysis->profile);
    const struct time_split *time = &analysis->job.time;
    if (!source && !sites->count) {
        tables_add_unmeasured(tables, "blocked");
        return;
    }
    struct routes *routes = arena_array(&tables->arena, sites->count, sizeof *routes);
    if (!routes)
        return;
    for (size_t index = 0; index < sites->count; index++)
        if (sites->items[index]->line)
            routes[index] =
                routes_to_sleep(&analysis->routes, sites->items[index], UNKNOWN, &tables->arena);
    ADD_TABLE(tables, "blocked.sites", "blocked_site", "Blocked time",
              POINTERS(sites->items, sites->count, describe_site), .key_columns = 3,
              .context = routes, .row_limit = SHORT_TABLE_ROWS, .sums_cost = true,
              .is_redundant =
                  time->state_ns[THREAD_BLOCKED] <= time->measured_ns / LEAST_SHOWN_PART);
    tables_note(tables, "~ ",
                "The total is exact. It is divided among the lines by looking at the threads now "
                "and then.");
    if (source && source->reason)
        tables_note(tables, "", "Some time has no place: %s.", source->reason);
}
