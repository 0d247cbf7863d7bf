#include "report/compare/costs.h"

#include "common/base/text.h"
#include "common/profile/rows/job_rows.h"
#include "report/base/figures.h"
#include "report/findings/finding.h"
#include "report/render/text.h"
#include "report/tables/build.h"
#include "report/tables/code_cells.h"

#include <math.h>
#include <stdlib.h>

enum { PART_COLUMNS = 100 };

static struct phrase function_label(const struct cost *cost)
{
    const struct source_place *place = &cost->place;
    struct code_function function = {place->function, place->file, place->module, place->under,
                                     .module_name = place->module_name};
    if (!place->file)
        return phrase_code(&function);
    return phrase_format("%s (%s)", phrase_keep_end(phrase_code(&function), PART_COLUMNS).text,
                         phrase_keep_end(phrase_code_home(&function), PART_COLUMNS).text);
}

/* "at halo.c:88", or "under VecNorm". */
static struct phrase phrase_at(const struct source_place *place)
{
    struct phrase where = phrase_site(place);
    return text_starts_with(where.text, "under ") ? where : phrase_format("at %s", where.text);
}

static struct phrase site_label(const struct cost *cost)
{
    return phrase_format("%s %s", phrase_keep_end(phrase_text(cost->name), PART_COLUMNS).text,
                         phrase_at(&cost->place).text);
}

static struct phrase wait_label(const struct cost *cost)
{
    return phrase_format("%s wait %s", phrase_keep_end(phrase_text(cost->name), PART_COLUMNS).text,
                         phrase_at(&cost->place).text);
}

static const struct main_kind {
    const char *kind, *noun;
    const char *source; /* also the start of the paths of its tables */
    const char *path, *field;
    struct phrase (*label)(const struct cost *cost);
} main_kinds[] = {
    {"function", "sampled functions", "samples", "samples.functions", "self_s", function_label},
    {"mpi_site", "MPI sites", "mpi", "mpi.sites", "time_s", site_label},
    {"openmp_wait", "OpenMP waits", "openmp", "openmp.constructs", "wait_in_run_s", wait_label},
};

/* Where the costs of one table go. */
struct reader {
    const struct report_table *table;
    const struct main_kind *main_kind; /* NULL for any other set */
    struct cost_set *set;
    struct arena *arena;
};

wide_int per_run(const struct analysis *analysis, wide_int sum)
{
    return sum == UNKNOWN ? UNKNOWN : sum / job_runs(analysis->job.row);
}

static wide_int mean_of(const struct reader *reader, wide_int figure)
{
    return reader->table->is_per_run ? figure : per_run(reader->table->analysis, figure);
}

static const char *joined(struct arena *arena, const char *list, const char *item)
{
    if (!list || !item)
        return list ? list : item ? arena_copy_text(arena, item) : NULL;
    size_t size = strlen(list) + strlen(", ") + strlen(item) + 1;
    char *text = arena_array(arena, size, 1);
    if (text)
        text_append(text, size, "%s, %s", list, item);
    return text;
}

/* A second place is matched by its function or file, since a rebuild may move its line. */
static void read_keys(struct cost *cost, const struct table_row *row, struct arena *arena)
{
    bool has_place = false;
    for (const struct cell *key = row->cells; key < row->cells + row->count; key++) {
        if (key->role != CELL_KEY)
            continue;
        bool is_place = key->type == CELL_PLACE, is_known = cell_is_known(key);
        struct phrase label = is_place && is_known ? phrase_place(&key->place) : text_of_cell(key);
        if (is_known || (key->label && key->label[0]))
            cost->label = joined(arena, cost->label, label.text);
        if (is_place && !has_place)
            cost->place = key->place;
        else if (is_place && is_known)
            cost->name = joined(arena, cost->name,
                                key->place.function ? key->place.function
                                : key->place.file   ? text_base_name(key->place.file)
                                                    : key->place.module_name);
        else if (is_known)
            cost->name = joined(arena, cost->name,
                                key->type == CELL_TEXT || key->type == CELL_FUNCTION
                                    ? key->text
                                    : phrase_number(key->number).text);
        has_place |= is_place;
    }
}

/* The calls are the row's first exact count, and the volume is the sum of its sizes. */
static void read_other_figures(const struct reader *reader, struct cost *cost,
                               const struct table_row *row)
{
    const struct cell *calls = NULL, *samples = row_cell_named(row, "samples");
    wide_int bytes = 0;
    for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        if (cell->role != CELL_FIGURE || cell->object || cell->estimated)
            continue;
        if (cell->type == CELL_COUNT && !calls && !samples)
            calls = cell;
        if (cell->type == CELL_BYTES)
            figure_add(&bytes, cell->number);
    }
    cost->calls = mean_of(reader, calls ? calls->number : UNKNOWN);
    cost->volume = mean_of(reader, bytes);
    cost->samples = samples ? samples->number : 0;
}

static void add_cost(const struct reader *reader, const struct table_row *row,
                     const struct cell *cell)
{
    struct cost_set *set = reader->set;
    struct arena *arena = reader->arena;
    struct cost cost = {set,
                        .place = UNKNOWN_PLACE,
                        .figure = arena_copy_text(arena, cell->field),
                        .type = cell->type,
                        .amount = mean_of(reader, cell->number),
                        .estimated = cell->estimated,
                        .bound = cell->bound,
                        .calls = UNKNOWN};
    read_keys(&cost, row, arena);
    bool is_one_of_many = !reader->main_kind && cell->role != CELL_COST;
    if (!is_one_of_many)
        read_other_figures(reader, &cost, row);
    if (cell->type == CELL_COUNT && !cost.volume)
        cost.volume = cost.amount;
    if (reader->main_kind)
        cost.label = arena_copy_text(arena, reader->main_kind->label(&cost).text);
    else if (is_one_of_many)
        cost.label = joined(arena, cost.label, phrase_text(cell->heading).text);
    else if (!cost.label)
        cost.label = reader->table->form == TABLE_RECORD ? "total" : "(other)";
    ARENA_APPEND(arena, set->costs, set->count, cost);
}

static bool is_amount(const struct cell *cell)
{
    return cell->field && (cell->type == CELL_TIME || cell->type == CELL_NANOSECONDS ||
                           cell->type == CELL_COUNT || cell->type == CELL_BYTES);
}

/* A rank or thread is another in a job of another size, or may be folded there. The rows of a tree
 * repeat their keys under each parent. */
static bool can_match(const struct table_row *row)
{
    for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++)
        if (cell->role == CELL_KEY && cell->type == CELL_RANK)
            return false;
    return !row_cell_named(row, "depth");
}

static const char *title_of(const struct reader *reader, const struct cell *cost)
{
    const struct report_table *table = reader->table;
    if (table->cost_title || !cost || !cost->heading)
        return arena_copy_text(reader->arena, table->cost_title ? table->cost_title : table->title);
    return arena_copy_text(reader->arena,
                           phrase_format("%s (%s)", table->title, cost->heading).text);
}

static void add_row(const struct reader *reader, const struct table_row *row)
{
    struct cost_set *set = reader->set;
    const struct cell *cost = reader->main_kind ? row_cell_named(row, reader->main_kind->field)
                                                : row_cell_with_role(row, CELL_COST);
    if (!set->title)
        set->title = title_of(reader, cost);
    set->is_sampled = row_cell_named(row, "samples");
    /* The figures of a table with no cost are those that the run chose, such as its counters. */
    set->is_partial = !cost || reader->table->is_partial;
    for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++)
        if (is_amount(cell) && (cost ? cell == cost : cell->role == CELL_FIGURE && cell->heading))
            add_cost(reader, row, cell);
}

static const char *home_of(const struct cost *cost)
{
    return cost->place.file ? text_base_name(cost->place.file) : NULL;
}

/* The modules of code with no file are not compared: a rebuild may have another name. */
int cost_site_order(const struct cost *a, const struct cost *b)
{
    int order = name_order(a->set->kind, b->set->kind);
    if (!order)
        order = name_order(a->name, b->name);
    if (!order)
        order = name_order(a->figure, b->figure);
    if (!order)
        order = name_order(a->place.function, b->place.function);
    if (!order)
        order = name_order(home_of(a), home_of(b));
    if (order || a->place.function || a->place.file)
        return order;
    /* A site has its address, and its main caller may differ between runs. */
    order = name_order(a->place.offset == UNKNOWN ? a->place.under : NULL,
                       b->place.offset == UNKNOWN ? b->place.under : NULL);
    return order ? order : name_order(a->place.module_name, b->place.module_name);
}

static int by_site_and_line(const void *left, const void *right)
{
    const struct cost *a = left, *b = right;
    int order = cost_site_order(a, b);
    if (!order && !a->place.file)
        order = name_order(a->place.module_name, b->place.module_name);
    if (!order)
        order = place_order(&a->place, &b->place);
    return order ? order : name_order(a->label, b->label);
}

/* A merged profile of several builds has a function once for each. */
static void join_builds(struct cost_set *set)
{
    size_t kept = 0;
    for (size_t index = 0; index < set->count; index++) {
        struct cost *cost = &set->costs[index], *last = kept ? &set->costs[kept - 1] : NULL;
        if (last && cost_site_order(last, cost) == 0 && last->place.file == cost->place.file &&
            last->place.line == cost->place.line &&
            name_order(last->place.module_name, cost->place.module_name) == 0) {
            figure_add(&last->amount, cost->amount);
            figure_add(&last->samples, cost->samples);
        } else {
            set->costs[kept++] = *cost;
        }
    }
    set->count = kept;
}

static void add_set(struct run *run, struct cost_set set, struct reader reader)
{
    const struct report_table *table = reader.table;
    const struct row_list *rows = reader.main_kind ? table_shown_rows(table) : &table->rows;
    reader.set = &run->sets[run->set_count++];
    *reader.set = set;
    for (size_t index = 0; index < rows->count; index++) {
        struct table_row row;
        table_read(table, rows, index, WITH_LABELS, &row);
        if (!can_match(&row))
            break;
        add_row(&reader, &row);
    }
    if (reader.set->count == 0 || reader.arena->out_of_memory)
        return;
    qsort(reader.set->costs, reader.set->count, sizeof(struct cost), by_site_and_line);
    if (reader.set->is_sampled)
        join_builds(reader.set);
}

/* A serial build has truly no time in MPI or OpenMP. */
static bool is_measured(const struct run *run, const char *source)
{
    const struct job_summary *job = &run->analysis->job;
    if ((strcmp(source, "mpi") == 0 && job->row->ranks == 1) ||
        (strcmp(source, "openmp") == 0 && run->threads == job->present_ranks))
        return true;
    FOR_EACH_ROW (source_row, row, run->analysis->profile, ROWS_SOURCES)
        if (strcmp(row->name, source) == 0 &&
            (strcmp(row->status, "off") == 0 || strcmp(row->status, "unavailable") == 0))
            return false;
    return true;
}

/* Of the sampled tables only the functions are compared. A line may have no sample by chance, so a
 * profile does not show where a rebuild has moved it. Phases have nothing to match them by. */
static void add_other_set(struct run *run, const struct report_table *table, struct arena *arena)
{
    if ((table->form != TABLE_LIST && table->form != TABLE_RECORD) ||
        (!table->title && !table->cost_title) || strcmp(table->path, "phases") == 0)
        return;
    struct phrase source = phrase_format("%.*s", (int)strcspn(table->path, "."), table->path);
    const char *name = strcmp(source.text, "other") == 0 ? table->kind : source.text;
    struct cost_set set = {
        arena_copy_text(arena, table->kind),
        .noun = arena_copy_text(arena, phrase_format("the figures of %s", name).text)};
    for (const struct main_kind *main_kind = main_kinds;
         main_kind < main_kinds + COUNT_OF(main_kinds); main_kind++) {
        if (strcmp(source.text, main_kind->source) != 0)
            continue;
        if (!run_find_set(run, main_kind->kind) || strcmp(main_kind->source, "samples") == 0 ||
            strcmp(table->kind, main_kind->kind) == 0)
            return;
        set.restates_main = true;
        set.noun = main_kind->noun;
    }
    if (set.kind && set.noun)
        add_set(run, set, (struct reader){table, .arena = arena});
}

static void add_sets(struct run *run, struct arena *arena)
{
    struct report_tables tables;
    if (!tables_build(&tables, run->analysis)) {
        arena->out_of_memory = true;
        return;
    }
    run->sets = arena_array(arena, COUNT_OF(main_kinds) + tables.count, sizeof *run->sets);
    for (size_t index = 0; run->sets && index < COUNT_OF(main_kinds); index++) {
        const struct main_kind *main_kind = &main_kinds[index];
        const struct report_table *table = tables_find(&tables, main_kind->path);
        if (table && is_measured(run, main_kind->source))
            add_set(run,
                    (struct cost_set){main_kind->kind, .noun = main_kind->noun, .is_main = true},
                    (struct reader){table, main_kind, .arena = arena});
    }
    for (size_t index = 0; run->sets && index < tables.count; index++)
        add_other_set(run, &tables.items[index], arena);
    tables_release(&tables);
}

static void find_mean_thread(struct run *run)
{
    const struct job_summary *job = &run->analysis->job;
    struct time_split sum = {0};
    wide_int threads = 0, left_ns = run->wall_ns;
    for (size_t index = 0; index < job->thread_count; index++)
        if (job->by_thread[index].counts) {
            time_split_add(&sum, &job->by_thread[index].time);
            figure_add(&threads, job->by_thread[index].weight);
        }
    for (int state = 0; threads > 0 && state < TIME_STATE_COUNT; state++) {
        run->mean_thread_ns[state] = per_run(run->analysis, sum.state_ns[state] / threads);
        left_ns -= run->mean_thread_ns[state];
    }
    run->mean_thread_ns[NOT_RUNNING] = figure_max(left_ns, 0);
}

struct run run_of(const struct analysis *analysis, const char *name, struct arena *arena)
{
    const struct job_summary *job = &analysis->job;
    struct run run = {name,
                      analysis,
                      per_run(analysis, job->wall_ns),
                      job->working_threads.sum,
                      .time.measured_ns = per_run(analysis, job->time.measured_ns),
                      .command_ns = per_run(analysis, analysis->command.total_ns)};
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        run.time.state_ns[state] = per_run(analysis, job->time.state_ns[state]);
    find_mean_thread(&run);
    run.efficiency = job->present_ranks == job->row->ranks ? analysis->efficiency
                                                           : efficiency_of(NULL, 0, 0, arena);
    add_sets(&run, arena);
    return run;
}

bool run_is_whole(const struct run *run)
{
    const struct job_summary *job = &run->analysis->job;
    return strcmp(job->row->end, END_INCOMPLETE) != 0 && job->present_ranks == job->row->ranks;
}

bool run_has_ended(const struct run *run)
{
    return run_is_whole(run) && job_has_ended(&run->analysis->job);
}

bool runs_are_alike_in(const struct run *a, const struct run *b, double change_ns)
{
    return change_ns <
           fmax((double)figure_min(a->wall_ns, b->wall_ns) * NOISE_PERCENT / 100, LEAST_FINDING_NS);
}

const struct cost_set *run_find_set(const struct run *run, const char *kind)
{
    for (size_t index = 0; index < run->set_count; index++)
        if (strcmp(run->sets[index].kind, kind) == 0)
            return &run->sets[index];
    return NULL;
}
