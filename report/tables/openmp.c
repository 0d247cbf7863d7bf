/* OpenMP's overheads, constructs, contention and tasks. */
#include "report/tables/cells.h"
#include "report/tables/subjects.h"

enum { DEEPEST_INDENT = 8 };

static void put_classes(struct table_row *row, const struct region_summary *region)
{
    static const struct {
        const char *field, *heading, *time_heading;
    } classes[CLASS_COUNT] = {
        [CLASS_WORK] = {"work_s", "Work", "Work time"},
        [CLASS_SYNCHRONISATION] = {"synchronisation_s", "Synchron.", "Synchron. time"},
        [CLASS_IMBALANCE] = {"imbalance_s", "Imbalance", "Imbalance time"},
        [CLASS_LIMITED] = {"limited_parallelism_s", "Limited", "Limited time"},
        [CLASS_MANAGEMENT] = {"management_s", "Management", "Management time"},
        [CLASS_MPI] = {"mpi_s", "MPI", "MPI time"},
    };
    const struct time_classes *time = &region->time;
    wide_int least = region->sum.least_threads, most = region->sum.most_threads;
    PUT(row, NULL, NULL, FUNCTION(region->key ? region->key->place.function : NULL),
        .page_heading = "Function");
    PUT(row, NULL, NULL, COUNT(region->key ? region->sum.count : UNKNOWN), .page_heading = "Count");
    PUT(row, "min_threads", NULL, NUMBER(least));
    PUT(row, "max_threads", "Threads", NUMBER(most),
        .label = least == most ? NULL
                               : LABEL(row, phrase_format("%s-%s", phrase_number(least).text,
                                                          phrase_number(most).text)));
    PUT(row, "thread_time_s", "Thread time", TIME(time->total_ns), .role = CELL_COST);
    for (int part = 0; part < CLASS_COUNT; part++)
        PUT(row, NULL, classes[part].heading, SHARE(time->class_ns[part], time->total_ns),
            .blank_if_zero = part == CLASS_MPI);
    for (int part = 0; part < CLASS_COUNT; part++)
        PUT(row, classes[part].field, NULL, TIME(time->class_ns[part]),
            .page_heading = classes[part].time_heading);
}

ROW_FUNCTION(describe_program, const struct region_summary *program)
{
    const struct overhead_analysis *overheads = &row->analysis->overheads;
    PUT(row, NULL, "Region", PLACE(UNKNOWN_PLACE), .role = CELL_KEY, .label = "whole program");
    put_classes(row, program);
    PUT(row, "in_regions_s", NULL, TIME(overheads->in_regions_ns));
    PUT(row, "parallel_share", NULL, SHARE(overheads->in_regions_ns, overheads->wall_ns));
}

static void put_kind(struct table_row *row, const char *heading, const struct group_key *key,
                     unsigned indent)
{
    PUT(row, "kind", heading, TEXT(key->name), .role = CELL_KEY, .csv_column = "name",
        .indent = indent);
    PUT(row, "other", NULL, FLAG(place_is_unknown(&key->place)));
}

/* The one with no key is the whole program. */
ROW_FUNCTION(describe_region, const struct region_summary *region)
{
    if (!region->key) {
        describe_program(row, region);
        return;
    }
    put_kind(row, NULL, region->key, 0);
    put_place(row, "Region", &region->key->place);
    PUT(row, "count", NULL, COUNT(region->sum.count), .csv_column = "calls");
    PUT(row, "elapsed_s", NULL, TIME(region->sum.elapsed_ns));
    put_classes(row, region);
}

static void add_overheads(struct report_tables *tables, const struct analysis *analysis)
{
    const struct overhead_analysis *overheads = &analysis->overheads;
    size_t count = overheads->region_count;
    struct region_summary *all = arena_array(&tables->arena, 1 + count, sizeof *all);
    if (!all)
        return;
    all[0] = (struct region_summary){.sum.least_threads = (int64_t)analysis->job.threads.min,
                                     .sum.most_threads = (int64_t)analysis->job.threads.max,
                                     .time = overheads->program};
    for (size_t index = 0; index < count; index++)
        all[1 + index] = overheads->regions[index];
    ADD_TABLE(tables, "openmp.regions", "openmp_region", "OpenMP overheads",
              ITEMS(all + 1, count, describe_region),
              .shown = ITEMS(all, overheads->measured ? 1 + count : 0, describe_region),
              .row_limit = TABLE_ROWS);
    if (!overheads->measured) {
        tables_add_unmeasured(tables, "openmp.program");
        return;
    }
    tables_note(tables, "",
                "Parallel regions cover %s of the run. Limited parallelism is waiting for serial "
                "code, a single, or too few sections.",
                phrase_share(overheads->in_regions_ns, overheads->wall_ns).text);
    ADD_TABLE(tables, "openmp.program", "openmp_program", NULL, ITEMS(all, 1, describe_program),
              .form = TABLE_RECORD);
}

static void put_totals(struct table_row *row, const struct construct_figures *figures)
{
    bool estimated = figures->estimated;
    PUT(row, "count", "Count", COUNT(figures->sum.count), .csv_column = "calls");
    PUT(row, "time_s", "Time", TIME(figures->sum.time_ns), .role = CELL_COST,
        .estimated = estimated);
    PUT(row, "work_s", "Work", TIME(figures->sum.work_ns), .estimated = estimated);
    PUT(row, "wait_s", "Wait", TIME(figures->sum.wait_ns));
}

static void put_parts(struct table_row *row, const struct construct_figures *figures)
{
    PUT(row, "body_s", "Body", TIME(construct_body_ns(figures)), .estimated = figures->estimated,
        .starts_block = true);
    PUT(row, "entry_wait_s", "Entry wait", TIME(construct_entry_wait_ns(figures)));
    PUT(row, "closing_wait_s", "End wait", TIME(figures->sum.closing_wait_ns));
    PUT(row, "startup_s", "Start-up", TIME(figures->sum.startup_ns), .blank_if_zero = true);
    PUT(row, "shutdown_s", "Shut-down", TIME(figures->sum.shutdown_ns), .blank_if_zero = true);
    PUT(row, "before_init_s", "Before init", TIME(figures->before_init_ns), .blank_if_zero = true);
    PUT(row, "estimated", NULL, FLAG(figures->estimated));
}

/* People see only the totals. */
static void put_figures(struct table_row *row, const struct construct_figures *figures)
{
    put_totals(row, figures);
    size_t parts = row->count;
    put_parts(row, figures);
    row_hide_from(row, parts);
}

static void put_construct(struct table_row *row, const struct group_key *key)
{
    put_kind(row, "Kind", key, 0);
    put_site(row, "Where", &key->place);
}

ROW_FUNCTION(describe_thread, const struct construct_thread *thread)
{
    put_rank_and_thread(row, thread->rank, thread->thread);
    put_figures(row, &thread->figures);
}

ROW_FUNCTION(describe_construct, const struct construct_summary *construct)
{
    const struct construct_figures *total = &construct->total;
    put_construct(row, construct->key);
    put_totals(row, total);
    PUT(row, NULL, "Function", FUNCTION(construct->key->place.function));
    put_parts(row, total);
    PUT(row, "wait_in_run_s", NULL, TIME(construct->wait_in_run_ns));
    put_spread(row, &construct->time,
               (struct cell){TIME_SPREAD, .estimated = total->estimated, .starts_block = true});
    PUT(row, "threads", NULL,
        LIST(ITEMS(construct->threads, construct->thread_count, describe_thread)));
}

ROW_FUNCTION(describe_nested, const struct nested_construct *nested)
{
    PUT(row, "depth", NULL, NUMBER(nested->depth));
    put_kind(row, "Kind", nested->key, (unsigned)min_u64(nested->depth, DEEPEST_INDENT));
    put_place(row, "Where", &nested->key->place);
    put_figures(row, &nested->figures);
    PUT(row, "repeated", "Contents", FLAG(nested->repeated),
        .label = nested->repeated ? "as above" : "");
}

static void add_nesting(struct report_tables *tables, const struct nesting *nesting)
{
    bool any_nested = false;
    for (size_t index = 0; index < nesting->count; index++)
        any_nested |= nesting->items[index].depth > 0;
    ADD_TABLE(tables, "openmp.nesting", "openmp_nested", "OpenMP constructs by region",
              ITEMS(nesting->items, nesting->count, describe_nested), .is_redundant = !any_nested,
              .key_columns = 2, .row_limit = LONG_TABLE_ROWS);
}

struct thread_share {
    const struct group_key *construct;
    const struct construct_thread *thread;
};

ROW_FUNCTION(describe_share, const struct thread_share *share)
{
    put_construct(row, share->construct);
    describe_thread(row, share->thread);
}

static void add_shares(struct report_tables *tables, const struct construct_summaries *constructs)
{
    size_t count = 0;
    for (size_t index = 0; index < constructs->count; index++)
        count += constructs->items[index].thread_count;
    struct thread_share *shares = arena_array(&tables->arena, count, sizeof *shares);
    for (size_t index = 0, next = 0; shares && index < constructs->count; index++) {
        const struct construct_summary *construct = &constructs->items[index];
        for (size_t thread = 0; thread < construct->thread_count; thread++)
            shares[next++] = (struct thread_share){construct->key, &construct->threads[thread]};
    }
    ADD_TABLE(tables, "openmp.constructs.threads", "openmp_construct_thread",
              "OpenMP constructs by thread", ITEMS(shares, count, describe_share),
              .form = TABLE_NESTED, .key_columns = 4, .row_limit = LONG_TABLE_ROWS,
              .sums_cost = true);
}

ROW_FUNCTION(describe_holder, const struct holder_summary *holder)
{
    put_construct(row, holder->key);
    PUT(row, NULL, NULL, FUNCTION(holder->key->place.function), .page_heading = "Function");
    PUT(row, "wait_s", "Wait", TIME(holder->wait_ns), .role = CELL_COST, .estimated = true);
    size_t object = row_open_object(row, "holder");
    put_place(row, "Held from", &holder->held_at);
    row_close_object(row, object);
    PUT(row, NULL, "In function", FUNCTION(holder->held_at.function));
}

ROW_FUNCTION(describe_task, const struct task_summary *task)
{
    bool has_mean = task->creation_ns != UNKNOWN && task->count != 0;
    put_place(row, "Created at", &task->key->place);
    PUT(row, NULL, NULL, FUNCTION(task->key->place.function), .page_heading = "Function");
    PUT(row, "count", "Count", COUNT(task->count), .csv_column = "calls");
    PUT(row, "run_s", "Run time", TIME(task->run_ns), .role = CELL_COST, .csv_column = "time_s");
    PUT(row, "min_s", "Shortest", TIME(task->sum.least_run_ns));
    PUT(row, "mean_s", "Mean", TIME(task->mean_run_ns));
    PUT(row, "max_s", "Longest", TIME(task->sum.most_run_ns));
    PUT(row, NULL, "To create one", TIME(has_mean ? task->creation_ns / task->count : UNKNOWN),
        .estimated = task->creation_estimated);
    PUT(row, "creation_s", NULL, TIME(task->creation_ns), .estimated = task->creation_estimated);
    PUT(row, "creation_estimated", NULL, FLAG(task->creation_estimated));
    PUT(row, "threads", "Threads", COUNT(task->threads));
    PUT(row, "undeferred", "Undeferred", COUNT(task->sum.undeferred), .blank_if_zero = true,
        .starts_block = true);
    PUT(row, "untied", "Untied", COUNT(task->sum.untied), .blank_if_zero = true);
    PUT(row, "detached", "Detached", COUNT(task->sum.detached), .blank_if_zero = true);
    PUT(row, "not_run", "Not run", COUNT(task->not_run), .blank_if_zero = true);
    PUT(row, "dependences", "Dependences", COUNT(task->sum.dependences), .blank_if_zero = true);
}

void openmp_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct construct_summaries *constructs = &analysis->constructs;
    add_overheads(tables, analysis);
    ADD_TABLE(tables, "openmp.constructs", "openmp_construct", "OpenMP constructs",
              ITEMS(constructs->items, constructs->count, describe_construct), .key_columns = 2,
              .row_limit = TABLE_ROWS, .sums_cost = true);
    add_nesting(tables, &analysis->nesting);
    add_shares(tables, constructs);
    ADD_TABLE(tables, "openmp.contention", "openmp_contention", "OpenMP contention",
              ITEMS(analysis->holders.items, analysis->holders.count, describe_holder),
              .key_columns = 2, .row_limit = SHORT_TABLE_ROWS);
    ADD_TABLE(tables, "openmp.tasks", "openmp_task", "OpenMP tasks",
              ITEMS(analysis->tasks.items, analysis->tasks.count, describe_task),
              .row_limit = TABLE_ROWS, .sums_cost = true);
}
