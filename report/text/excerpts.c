#include "report/text/excerpts.h"

#include "report/base/figures.h"
#include "report/findings/finding.h"
#include "report/render/text.h"
#include "report/text/timeline.h"

enum {
    MAIN_ROWS = 5,
    FEW_ROWS = 3,        /* of a table that is only costly */
    COSTLY_PERCENT = 2,  /* of all thread time, in a table's rows together */
    LEAST_ROW_PART = 20, /* of the table's largest row */
};

enum occasion {
    IF_CITED,
    IF_COSTLY, /* or cited */
    ALWAYS     /* the table is there only on request, or where something went wrong */
};

static bool has_passing_flaw(const struct analysis *analysis)
{
    const struct findings *findings = analysis->findings;
    for (size_t index = 0; findings && index < findings->count; index++)
        if (findings->items[index].from_ns != UNKNOWN)
            return true;
    return false;
}

/* Otherwise the hot lines repeat the hot functions. */
static bool are_in_source(const struct hotspots *lines)
{
    for (size_t index = 0; index < min_u64(lines->count_sampled, FEW_ROWS); index++)
        if (lines->items[index]->line->file)
            return true;
    return false;
}

static bool has_source_lines(const struct analysis *analysis)
{
    return are_in_source(&analysis_by_place(analysis)->samples.lines);
}

static bool has_own_source_lines(const struct analysis *analysis)
{
    return are_in_source(&analysis_by_place(analysis)->samples.own_lines);
}

static bool has_exact_stacks(const struct analysis *analysis)
{
    return analysis->samples.exact_callers;
}

static bool has_events(const struct analysis *analysis)
{
    return analysis->samples.has_events;
}

static bool has_folded_ranks(const struct analysis *analysis)
{
    return analysis->job.folded_ranks > 0;
}

static bool is_selection(const struct analysis *analysis)
{
    return analysis->comparison.whole != NULL;
}

#define OVERHEAD_KINDS "serial_code small_regions loop_overhead slow_wakeups idle_during_mpi"
#define OUTSIDE_RUN_KINDS "slow_startup slow_shutdown"

/* The first rule that holds for a part decides. A part with none is left out. */
static const struct rule {
    const char *name; /* with a dot at its end, any part under it */
    enum occasion occasion;
    const char *cited_by; /* kinds of finding, and activities of a finding's cause */
    bool (*holds)(const struct analysis *analysis);
    size_t rows;         /* if not MAIN_ROWS */
    bool is_view;        /* of the table of that name */
    const char *subject; /* where views of several subjects share the name */
} rules[] = {
    {"selection.", ALWAYS, .rows = SHORT_TABLE_ROWS},
    {PART_TIMELINE, ALWAYS, .holds = has_passing_flaw},
    {PART_TIMELINE, IF_CITED, .cited_by = "slowdown memory_growth"},
    {"phases", ALWAYS, .holds = text_names_phases, .rows = SHORT_TABLE_ROWS},
    {"critical_path.functions", .occasion = ALWAYS},
    {"exact_waits", ALWAYS, .is_view = true},
    {"exact_waits.sites", .occasion = ALWAYS},
    {"exact_waits.constructs", .occasion = ALWAYS},
    {"region_tree", ALWAYS, .rows = TABLE_ROWS},
    {"samples.own_lines", IF_COSTLY, .cited_by = ACTIVITY_COMPUTE, .holds = has_own_source_lines},
    {"samples.functions", IF_COSTLY, .cited_by = ACTIVITY_COMPUTE " slow_host slowdown"},
    {"samples.lines", IF_COSTLY, .holds = has_source_lines},
    {"samples.lines", ALWAYS, .holds = has_events, .is_view = true},
    {"samples.tree", ALWAYS, .holds = has_exact_stacks, .rows = TABLE_ROWS},
    {"blocked.sites", IF_COSTLY, .cited_by = "blocked"},
    {"mpi.sites", IF_COSTLY, .cited_by = DELAY_KINDS " mpi pickling tiny_io slow_io"},
    {"mpi.sites.sizes", IF_CITED, .cited_by = "tiny_messages large_transfers"},
    {"mpi.files", IF_COSTLY, .cited_by = "tiny_io slow_io"},
    {"openmp.regions", IF_CITED, .cited_by = OVERHEAD_KINDS},
    {"openmp.constructs", IF_COSTLY, .cited_by = "small_regions loop_overhead slow_wakeups"},
    {"openmp.constructs.threads", IF_CITED, .cited_by = "openmp_imbalance few_tasks"},
    {"openmp.contention", IF_CITED, .cited_by = "lock_contention"},
    {"openmp.tasks", IF_CITED, .cited_by = "fine_tasks few_tasks"},
    {"openmp.targets", .occasion = IF_COSTLY},
    {"io.files", IF_COSTLY, .cited_by = "io"},
    {"io.sites", IF_COSTLY, .cited_by = "io"},
    {"calls.", ALWAYS, .rows = SHORT_TABLE_ROWS},
    {"coverage.", ALWAYS, .rows = SHORT_TABLE_ROWS},
    {"counters.", ALWAYS, .rows = SHORT_TABLE_ROWS},
    {"counters.", ALWAYS, .rows = SHORT_TABLE_ROWS, .is_view = true},
    {"regions", ALWAYS, .rows = SHORT_TABLE_ROWS, .is_view = true, .subject = "Counters"},
    {"memory.sites", ALWAYS, .rows = SHORT_TABLE_ROWS},
    {"memory.ranks.at_peak", .occasion = ALWAYS},
    {"memory.variables", .occasion = ALWAYS},
    {"command.", IF_CITED, .cited_by = OUTSIDE_RUN_KINDS},
    {"other.", ALWAYS, .rows = TABLE_ROWS},
    {"balance", IF_CITED, .cited_by = DELAY_KINDS " slow_host memory_growth",
     .rows = SHORT_TABLE_ROWS},
    {"ranks", ALWAYS, .holds = has_folded_ranks},
    {"ranks", IF_CITED, .cited_by = "slow_host numa_spread shared_cores memory_growth"},
    {"threads", ALWAYS, .holds = is_selection, .rows = SHORT_TABLE_ROWS},
    {"threads", IF_CITED, .cited_by = LACK_OF_CORES_KINDS " cpu_wait"},
    {"last_events", ALWAYS, .rows = TABLE_ROWS},
};

static bool is_named(const struct rule *rule, const struct report_part *part)
{
    bool is_view = part->table && part->table->form == TABLE_VIEW;
    bool is_family = rule->name[strlen(rule->name) - 1] == '.';
    if (rule->subject && !(is_view && strcmp(part->table->subject, rule->subject) == 0))
        return false;
    return is_view == rule->is_view && (is_family ? text_starts_with(part->name, rule->name)
                                                  : strcmp(part->name, rule->name) == 0);
}

static const struct rule *rule_for(const struct report_part *part, const struct analysis *analysis)
{
    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (is_named(rule, part) && (!rule->holds || rule->holds(analysis)))
            return rule;
    return NULL;
}

static bool is_cited(const struct rule *rule, const struct findings *findings)
{
    for (size_t index = 0; rule->cited_by && index < findings->count; index++) {
        const struct finding *finding = &findings->items[index];
        const char *activity = finding->cause_activity;
        if (finding_is(finding, rule->cited_by) ||
            (activity && text_has_word(rule->cited_by, activity, strlen(activity))))
            return true;
    }
    return false;
}

/* A row with no line is at any line of its function. */
static bool is_at(const struct table_row *row, const struct source_place *place)
{
    const struct cell *function = row_cell_named(row, "function");
    const struct cell *line = row_cell_named(row, "line");
    return place->function && name_order(function->text, place->function) == 0 &&
           (!line || line->number == place->line);
}

/* Whether the row's place, rank and thread, of those that it has, are the finding's. */
static bool is_about(const struct table_row *row, const struct finding *finding)
{
    const struct cell *rank = row_cell_named(row, "rank"), *thread = row_cell_named(row, "thread");
    bool has_place = row_cell_named(row, "function") != NULL;
    return (has_place || rank) &&
           (!has_place || is_at(row, &finding->place) || is_at(row, &finding->cause_place)) &&
           (!rank || rank->number == finding->cause_rank) &&
           (!thread || thread->number == figure_max(finding->cause_thread, 0));
}

static wide_int cost_of(const struct table_row *row)
{
    const struct cell *cost = row_cell_with_role(row, CELL_COST);
    return cost && cell_is_known(cost) && cost->type <= CELL_NANOSECONDS ? cost->number : UNKNOWN;
}

struct choice {
    const struct findings *findings;
    size_t rows;
    wide_int least_cost;
};

static bool keeps(const struct table_row *row, size_t kept, const void *context)
{
    const struct choice *choice = context;
    wide_int cost = cost_of(row);
    if (kept < choice->rows && !row->is_minor && (cost == UNKNOWN || cost >= choice->least_cost))
        return true;
    for (size_t index = 0; kept < 2 * choice->rows && index < choice->findings->count; index++)
        if (is_about(row, &choice->findings->items[index]))
            return true;
    return false;
}

struct costs {
    wide_int sum, largest;
};

static struct costs costs_of(const struct report_table *table)
{
    const struct row_list *rows = table_shown_rows(table);
    struct costs costs = {0, 0};
    for (size_t index = 0; index < rows->count; index++) {
        struct table_row row;
        table_read(table, rows, index, WITHOUT_LABELS, &row);
        wide_int cost = figure_max(cost_of(&row), 0);
        figure_add(&costs.sum, cost);
        costs.largest = figure_max(costs.largest, cost);
    }
    return costs;
}

bool excerpt_write(struct page *page, const struct analysis *analysis,
                   const struct report_part *part)
{
    static const struct findings none;
    const struct findings *findings = analysis->findings ? analysis->findings : &none;
    const struct rule *rule = rule_for(part, analysis);
    if (!rule)
        return false;
    bool is_wanted = rule->occasion == ALWAYS || is_cited(rule, findings);
    if (!is_wanted && rule->occasion == IF_CITED)
        return false;
    if (!part->table) {
        part->write(page, analysis);
        return true;
    }
    struct choice choice = {findings,
                            rule->rows  ? rule->rows
                            : is_wanted ? MAIN_ROWS
                                        : FEW_ROWS,
                            0};
    struct table_excerpt excerpt = {keeps, &choice, ALL_COLUMNS};
    if (rule->occasion != ALWAYS) {
        struct costs costs = costs_of(part->table);
        wide_int whole_ns = part->table->analysis->job.time.measured_ns;
        if (!is_wanted && costs.sum < whole_ns / 100 * COSTLY_PERCENT)
            return false;
        choice.least_cost = costs.largest / LEAST_ROW_PART;
        excerpt.columns = is_wanted ? COLUMNS_TO_SPREAD : MAIN_COLUMNS;
    }
    text_excerpt_write(page, part->table, &excerpt);
    return true;
}
