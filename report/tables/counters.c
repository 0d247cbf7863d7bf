/* Hardware and software counters, and the figures that follow from them. */
#include "common/base/clock.h"
#include "common/base/text.h"
#include "report/tables/cells.h"
#include "report/tables/subjects.h"

#include <string.h>

enum derived_unit { DERIVED_RATIO, DERIVED_SHARE, DERIVED_RATE };

enum { DERIVATION_COUNT = 9, MOST_FORMULAS = 4 };

struct derivation {
    const char *field;
    const char *heading;
    enum derived_unit unit;
    /* A counter over another, or else over the elapsed seconds. The first that fits is used. */
    const char *formulas[MOST_FORMULAS][2];
};

struct derived {
    bool is_known;
    bool is_scaled;
    double value;
};

// clang-format off
static const struct derivation derivations[DERIVATION_COUNT] = {
    {"instructions_per_cycle", "IPC", DERIVED_RATIO,
     {{"instructions", "cycles"}, {"PAPI_TOT_INS", "PAPI_TOT_CYC"},
      {"instructions", "PAPI_TOT_CYC"}, {"PAPI_TOT_INS", "cycles"}}},
    {"branch_miss_rate", "Branch miss", DERIVED_SHARE,
     {{"branch-misses", "branches"}, {"PAPI_BR_MSP", "PAPI_BR_INS"}}},
    {"cache_miss_rate", "Cache miss", DERIVED_SHARE, {{"cache-misses", "cache-references"}}},
    {"l1_miss_rate", "L1 miss", DERIVED_SHARE,
     {{"L1-dcache-load-misses", "L1-dcache-loads"}, {"PAPI_L1_DCM", "PAPI_L1_DCA"},
      {"PAPI_L1_DCM", "PAPI_LST_INS"}}},
    {"l2_miss_rate", "L2 miss", DERIVED_SHARE,
     {{"PAPI_L2_TCM", "PAPI_L2_TCA"}, {"PAPI_L2_DCM", "PAPI_L2_DCA"}}},
    {"last_level_miss_rate", "LLC miss", DERIVED_SHARE,
     {{"LLC-load-misses", "LLC-loads"}, {"PAPI_L3_TCM", "PAPI_L3_TCA"}}},
    {"flops_per_s", "FLOP/s", DERIVED_RATE, {{"PAPI_FP_OPS"}}},
    {"double_flops_per_s", "Double FLOP/s", DERIVED_RATE, {{"PAPI_DP_OPS"}}},
    {"single_flops_per_s", "Single FLOP/s", DERIVED_RATE, {{"PAPI_SP_OPS"}}},
};
// clang-format on

static struct counter_row count_named(const struct counter_analysis *counters,
                                      const struct counted_scope *scope, const char *name)
{
    for (size_t number = 0; number < counters->name_count; number++)
        if (strcmp(counters->names[number], name) == 0 && scope->counts[number])
            return *scope->counts[number];
    return (struct counter_row){.count = UNKNOWN};
}

static struct derived derive(const struct derivation *derivation,
                             const struct counter_analysis *counters,
                             const struct counted_scope *scope)
{
    for (size_t index = 0; index < MOST_FORMULAS && derivation->formulas[index][0]; index++) {
        const char *const *names = derivation->formulas[index];
        struct counter_row above = count_named(counters, scope, names[0]);
        struct counter_row below = names[1] ? count_named(counters, scope, names[1])
                                            : (struct counter_row){.count = scope->elapsed_ns};
        if (above.count != UNKNOWN && below.count > 0)
            return (struct derived){true, above.scaled > 0 || below.scaled > 0,
                                    (double)above.count / (double)below.count *
                                        (names[1] ? 1 : (double)NS_PER_S)};
    }
    return (struct derived){0};
}

ROW_FUNCTION(name_scaled_count, const struct counter_row *count)
{
    if (count_is_scaled(count))
        PUT(row, "", NULL, TEXT(row->analysis->counters.names[row->index]));
}

/* This and put_derived() give an object of figures, and a list of those that are scaled. */
static void put_counts(struct table_row *row, const struct counted_scope *scope)
{
    const struct counter_analysis *counters = &row->analysis->counters;
    size_t count = scope ? counters->name_count : 0, object = row_open_object(row, "counters");
    for (size_t number = 0; number < count; number++) {
        const char *name = counters->names[number];
        bool is_time = text_has_word("task-clock cpu-clock", name, strlen(name));
        PUT(row, name, name, .type = is_time ? CELL_NANOSECONDS : CELL_COUNT,
            .number = scope_value(scope, number),
            .estimated = count_is_scaled(scope->counts[number]));
    }
    row_close_object(row, object);
    PUT(row, "scaled_counters", NULL,
        VALUES(POINTERS(scope ? scope->counts : NULL, count, name_scaled_count)));
}

ROW_FUNCTION(name_scaled_figure, const struct counted_scope *scope)
{
    const struct derivation *derivation = &derivations[row->index];
    if (derive(derivation, &row->analysis->counters, scope).is_scaled)
        PUT(row, "", NULL, TEXT(derivation->field));
}

static void put_derived(struct table_row *row, const struct counted_scope *scope)
{
    static const enum cell_type types[] = {
        [DERIVED_RATIO] = CELL_REAL, [DERIVED_SHARE] = CELL_FRACTION, [DERIVED_RATE] = CELL_RATE};
    size_t count = scope ? DERIVATION_COUNT : 0, object = row_open_object(row, "derived");
    for (const struct derivation *each = derivations; each < derivations + count; each++) {
        struct derived figure = derive(each, &row->analysis->counters, scope);
        PUT(row, figure.is_known ? each->field : NULL, each->heading, .type = types[each->unit],
            .real = figure.is_known ? figure.value : -1, .estimated = figure.is_scaled);
    }
    row_close_object(row, object);
    /* A row for each derivation, all of the one scope. */
    struct row_list scaled = ITEMS(scope, count, name_scaled_figure);
    scaled.item_bytes = 0;
    PUT(row, "scaled_derived", NULL, VALUES(scaled));
}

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
        PUT(row, "rank", "Rank", RANK(scope->rank), .role = CELL_KEY, .can_be_cut = true);
        break;
    case COUNTED_THREAD:
        PUT(row, "rank", "Rank.thread", RANK(scope->rank), .role = CELL_KEY, .can_be_cut = true,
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

void put_counters(struct table_row *row, const struct counted_scope *scope)
{
    put_counts(row, scope);
    size_t derived = row->count;
    put_derived(row, scope);
    row_hide_from(row, derived);
}

ROW_FUNCTION(describe_counts, const struct counted_scope *scope)
{
    put_scope(row, scope);
    put_counters(row, scope);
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
