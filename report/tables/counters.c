/* Hardware and software counters, and the figures that follow from them. */
#include "report/analysis/derived.h"
#include "report/tables/cells.h"
#include "report/tables/counter_cells.h"
#include "report/tables/subjects.h"

enum { NAME_COLUMNS = 40 };

static struct phrase thread_name(const struct counted_scope *scope)
{
    return phrase_format("%s.%s", phrase_rank(scope->rank).text,
                         scope->thread == UNKNOWN ? "rest" : phrase_number(scope->thread).text);
}

static void put_scope(struct table_row *row, const struct counted_scope *scope)
{
    switch (scope->kind) {
    case COUNTED_JOB:
        PUT(row, NULL, "Scope", TEXT("total"), .role = CELL_KEY);
        break;
    case COUNTED_RANK:
        PUT(row, "rank", "Rank", RANK(scope->rank), .role = CELL_KEY, .gives_way = true);
        break;
    case COUNTED_THREAD:
        PUT(row, "rank", "Rank.thread", RANK(scope->rank), .role = CELL_KEY, .gives_way = true,
            .label = LABEL(row, thread_name(scope)));
        PUT(row, "thread", NULL, NUMBER(scope->thread), .role = CELL_KEY);
        break;
    case COUNTED_REGION:
        PUT(row, "name", "Region", TEXT(scope->region->name), .role = CELL_KEY,
            .label = LABEL(row, phrase_keep_start(scope->region->name, NAME_COLUMNS)));
        break;
    default:
        put_site(row, "Where", &scope->place);
    }
}

ROW_FUNCTION(describe_counts, const struct counted_scope *scope)
{
    put_scope(row, scope);
    put_counts(row, scope);
    size_t derived = row->count;
    put_derived(row, scope);
    row_hide_from(row, derived);
}

ROW_FUNCTION(describe_derived, const struct counted_scope *scope)
{
    put_scope(row, scope);
    put_derived(row, scope);
}

static bool any_is_derived(const struct counter_analysis *counters, enum counted_kind kind)
{
    const struct counted_scopes *scopes = &counters->scopes[kind];
    for (size_t row = 0; row < scopes->count; row++)
        for (size_t index = 0; index < DERIVATION_COUNT; index++)
            if (derive(&derivations[index], counters, scopes->items[row]).is_known)
                return true;
    return false;
}

static bool any_is_known(const struct counter_analysis *counters, enum counted_kind kind)
{
    const struct counted_scopes *scopes = &counters->scopes[kind];
    for (size_t row = 0; row < scopes->count; row++)
        for (size_t number = 0; number < counters->name_count; number++)
            if (scope_value(scopes->items[row], number) != UNKNOWN)
                return true;
    return false;
}

/* `table` has the path, kind and form, and the end of the title. */
static void add_scopes(struct report_tables *tables, enum counted_kind kind,
                       struct report_table table)
{
    const struct counter_analysis *counters = &tables->analysis->counters;
    const struct counted_scopes *scopes = &counters->scopes[kind];
    const char *subject = table.title;
    table.title = tables_text(tables, "Counters %s", subject);
    table.rows = POINTERS(scopes->items, scopes->count, describe_counts);
    table.row_limit = TABLE_ROWS;
    table.is_redundant |= !any_is_known(counters, COUNTED_THREAD) || !any_is_known(counters, kind);
    tables_add(tables, table);
    if (!table.is_redundant && any_is_derived(counters, kind))
        ADD_TABLE(tables, table.path, NULL, tables_text(tables, "Derived figures %s", subject),
                  POINTERS(scopes->items, scopes->count, describe_derived), .form = TABLE_VIEW,
                  .row_limit = TABLE_ROWS);
}

void counter_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct counter_analysis *counters = &analysis->counters;
    if (counters->name_count == 0) {
        tables_add_unmeasured(tables, "counters");
        return;
    }
    const struct counted_scopes *scopes = counters->scopes;
    size_t ranks = scopes[COUNTED_RANK].count, threads = scopes[COUNTED_THREAD].count;
    add_scopes(
        tables, COUNTED_JOB,
        (struct report_table){"counters.job", "counter_job", "in all", .form = TABLE_RECORD});
    bool any_is_scaled = false;
    for (size_t number = 0; number < counters->name_count; number++)
        any_is_scaled |= count_is_scaled(scopes[COUNTED_JOB].items[0]->counts[number]);
    if (any_is_scaled && any_is_known(counters, COUNTED_THREAD))
        tables_note(tables, "",
                    "A count marked " ESTIMATE_MARK
                    " took turns on the hardware, and is scaled up.");
    add_scopes(tables, COUNTED_REGION,
               (struct report_table){"regions", NULL, "by named region", .form = TABLE_VIEW});
    add_scopes(tables, COUNTED_PARALLEL,
               (struct report_table){"counters.parallel_regions", "counter_parallel_region",
                                     .title = "by OpenMP region"});
    add_scopes(tables, COUNTED_RANK,
               (struct report_table){"counters.ranks", "counter_rank", "by rank",
                                     .is_redundant = ranks <= 1});
    add_scopes(tables, COUNTED_THREAD,
               (struct report_table){"counters.threads", "counter_thread", "by thread",
                                     .is_redundant = threads <= ranks});
}
