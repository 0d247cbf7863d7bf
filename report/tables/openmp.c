/* OpenMP's constructs, contention and tasks. */
#include "report/tables/cells.h"
#include "report/tables/subjects.h"

#include <stdlib.h>

enum { DEEPEST_INDENT = 8 };

/* Bounds the recursion for a profile that no program could have made. */
enum { MOST_DEPTH = 256 };

static void put_kind(struct table_row *row, const char *heading, const struct group_key *key,
                     unsigned indent)
{
    PUT(row, "kind", heading, TEXT(key->name), .role = CELL_KEY, .csv_column = "name",
        .indent = indent);
    PUT(row, "other", NULL, FLAG(place_is_unknown(&key->place)));
}

static void put_totals(struct table_row *row, const struct construct_row *sum)
{
    PUT(row, "count", "Count", COUNT(sum->count), .csv_column = "calls");
    PUT(row, "time_s", "Time", TIME(sum->time_ns), .role = CELL_COST,
        .estimated = sum->estimated > 0);
    PUT(row, "work_s", "Work", TIME(sum->work_ns), .estimated = sum->estimated > 0);
    PUT(row, "wait_s", "Wait", TIME(sum->wait_ns));
}

/* An unknown part takes nothing away. */
static wide_int less_ns(wide_int whole_ns, wide_int part_ns)
{
    return figure_max(whole_ns - figure_max(part_ns, 0), 0);
}

static void put_parts(struct table_row *row, const struct group *construct)
{
    const struct construct_row *sum = construct->sum;
    wide_int body_ns =
        less_ns(less_ns(less_ns(sum->time_ns, sum->wait_ns), sum->startup_ns), sum->shutdown_ns);
    PUT(row, "body_s", "Body", TIME(body_ns), .estimated = sum->estimated > 0,
        .starts_block = true);
    PUT(row, "entry_wait_s", "Entry wait",
        TIME(sum->closing_wait_ns == UNKNOWN ? UNKNOWN
                                             : less_ns(sum->wait_ns, sum->closing_wait_ns)));
    PUT(row, "closing_wait_s", "End wait", TIME(sum->closing_wait_ns));
    PUT(row, "startup_s", "Start-up", TIME(sum->startup_ns), .blank_if_zero = true);
    PUT(row, "shutdown_s", "Shut-down", TIME(sum->shutdown_ns), .blank_if_zero = true);
    PUT(row, "scheduling_s", "Scheduling",
        TIME(row->analysis->samples.measured ? sum->scheduling_ns : UNKNOWN), .estimated = true,
        .blank_if_zero = true);
    PUT(row, "before_init_s", "Before init",
        TIME(sum->time_ns - construct_in_run(construct).time_ns), .blank_if_zero = true);
    PUT(row, "estimated", NULL, FLAG(sum->estimated > 0));
}

/* People see only the totals. */
static void put_figures(struct table_row *row, const struct group *construct)
{
    put_totals(row, construct->sum);
    size_t parts = row->count;
    put_parts(row, construct);
    row_hide_from(row, parts);
}

static void put_construct(struct table_row *row, const struct group_key *key)
{
    put_kind(row, "Kind", key, 0);
    put_site(row, "Where", &key->place);
}

ROW_FUNCTION(describe_thread, const struct group *thread)
{
    put_rank_and_thread(row, thread->members->rank, thread->members->thread);
    put_figures(row, thread);
}

ROW_FUNCTION(describe_construct, const struct group *construct)
{
    const struct construct_row *sum = construct->sum;
    struct spread time = spread_of_group(construct, COLUMN(construct_row, time_ns));
    put_construct(row, construct->key);
    put_totals(row, sum);
    PUT(row, NULL, "Function", FUNCTION(construct->key->place.function));
    put_parts(row, construct);
    PUT(row, "wait_in_run_s", NULL, TIME(construct_in_run(construct).wait_ns));
    put_spread(row, &time,
               (struct cell){TIME_SPREAD, .estimated = sum->estimated > 0, .starts_block = true});
    PUT(row, "threads", NULL,
        LIST(ITEMS(construct->parts.items, construct->parts.count, describe_thread)));
}

/* A construct's share within one region, or outside any. */
struct nested_construct {
    const struct group *share;
    bool in_region;
    struct source_place region;
    bool is_listed;
    size_t depth;
    /* A region that was met before, inside another or inside itself. Its contents are listed only
     * there, and cover all of its executions. */
    bool repeated;
};

struct nesting {
    struct nested_construct *by_region;
    size_t count;
    struct nested_construct **listed; /* each region is followed by its contents, longest first */
    size_t listed_count;
};

ROW_FUNCTION(describe_nested, const struct nested_construct *nested)
{
    PUT(row, "depth", NULL, NUMBER(nested->depth));
    put_kind(row, "Kind", nested->share->key, (unsigned)min_u64(nested->depth, DEEPEST_INDENT));
    put_place(row, "Where", &nested->share->key->place);
    put_figures(row, nested->share);
    PUT(row, "repeated", "Contents", FLAG(nested->repeated),
        .label = nested->repeated ? "as above" : "");
}

static int by_region(const void *left, const void *right)
{
    const struct nested_construct *a = left, *b = right;
    return a->in_region != b->in_region ? a->in_region - b->in_region
                                        : place_order(&a->region, &b->region);
}

static int by_region_and_share(const void *left, const void *right)
{
    const struct nested_construct *a = left, *b = right;
    int order = by_region(a, b);
    return order ? order : (a->share > b->share) - (a->share < b->share);
}

/* Returns false if the region's contents were listed before. */
static bool list_contents(struct nesting *all, const struct nested_construct *region, size_t depth)
{
    for (size_t index =
             first_not_before(region, all->by_region, all->count, sizeof *region, by_region);
         index < all->count && by_region(region, &all->by_region[index]) == 0; index++) {
        struct nested_construct *nested = &all->by_region[index];
        const struct group_key *key = nested->share->key;
        if (nested->is_listed)
            return false;
        nested->is_listed = true;
        nested->depth = depth;
        all->listed[all->listed_count++] = nested;
        if (construct_is_region(key->name) && depth < MOST_DEPTH)
            nested->repeated = !list_contents(
                all, &(struct nested_construct){.in_region = true, key->place}, depth + 1);
    }
    return true;
}

static void add_nesting(struct report_tables *tables, const struct profile *profile)
{
    struct arena *arena = &tables->arena;
    struct groups shares = groups_divide(
        groups_gather(profile, ROWS_CONSTRUCTS, true, arena),
        COLUMN(construct_row, in_region) | COLUMN(construct_row, region_module), arena);
    shares = groups_sorted(shares, COLUMN(construct_row, time_ns), arena);
    struct nesting all = {arena_array(arena, shares.count, sizeof *all.by_region), 0,
                          arena_array(arena, shares.count, sizeof(void *)), 0};
    if (!all.by_region || !all.listed)
        return;
    FOR_EACH_GROUP (share, shares) {
        const struct construct_row *sum = share->sum;
        bool in_region = sum->in_region == 1;
        all.by_region[all.count++] = (struct nested_construct){
            share, in_region,
            .region = place_of(profile, in_region ? sum->region_module : NULL, sum->region_offset)};
    }
    qsort(all.by_region, all.count, sizeof *all.by_region, by_region_and_share);
    list_contents(&all, &(struct nested_construct){.region = UNKNOWN_PLACE}, 0);
    bool any_nested = false;
    for (size_t index = 0; index < all.listed_count; index++)
        any_nested |= all.listed[index]->depth > 0;
    ADD_TABLE(tables, "openmp.nesting", "openmp_nested", "OpenMP constructs by region",
              POINTERS(all.listed, all.listed_count, describe_nested), .is_redundant = !any_nested,
              .key_columns = 2, .row_limit = LONG_TABLE_ROWS);
}

ROW_FUNCTION(describe_share, const struct group *thread)
{
    put_construct(row, thread->key);
    describe_thread(row, thread);
}

ROW_FUNCTION(describe_holder, const struct group *holder)
{
    const struct holder_row *sum = holder->sum;
    struct source_place held_at = holder_place(holder);
    put_construct(row, holder->key);
    PUT(row, NULL, NULL, FUNCTION(holder->key->place.function), .page_heading = "Function");
    PUT(row, "wait_s", "Wait", TIME(sum->wait_ns), .role = CELL_COST, .estimated = true);
    size_t object = row_open_object(row, "holder");
    put_place(row, "Held from", &held_at);
    row_close_object(row, object);
    PUT(row, NULL, "In function", FUNCTION(held_at.function));
}

/* The tasks that one place creates. */
struct task_site {
    const struct group *construct;
    const struct task_row *sum;
};

/* Over all ranks. */
static int64_t threads_that_ran(const struct group *construct)
{
    int64_t count = 0;
    FOR_EACH_GROUP (thread, construct->parts)
        if (group_value(thread, COLUMN(construct_row, time_ns)) != 0)
            count = thread->members->rank == OTHER_RANKS ? UNKNOWN : count + 1;
    return count;
}

ROW_FUNCTION(describe_task, const struct task_site *task)
{
    const struct construct_row *all = task->construct->sum;
    const struct source_place *place = &task->construct->key->place;
    wide_int runs = task->sum->runs, timed = task->sum->timed_creations;
    wide_int creation_ns = timed > 0 ? task->sum->creation_ns : UNKNOWN;
    bool is_scaled = timed > 0 && timed != all->count;
    if (is_scaled)
        creation_ns = figure_of((double)creation_ns * (double)all->count / (double)timed);
    bool estimated = task->sum->creation_estimated || is_scaled,
         has_mean = timed > 0 && all->count != 0;
    put_place(row, "Created at", place);
    PUT(row, NULL, NULL, FUNCTION(place->function), .page_heading = "Function");
    PUT(row, "count", "Count", COUNT(all->count), .csv_column = "calls");
    PUT(row, "run_s", "Run time", TIME(all->time_ns), .role = CELL_COST, .csv_column = "time_s",
        .estimated = all->estimated > 0);
    PUT(row, "min_s", "Shortest", TIME(task->sum->least_run_ns));
    PUT(row, "mean_s", "Mean", TIME(runs > 0 ? all->time_ns / runs : UNKNOWN),
        .estimated = all->estimated > 0);
    PUT(row, "max_s", "Longest", TIME(task->sum->most_run_ns));
    PUT(row, NULL, "To create one", TIME(has_mean ? creation_ns / all->count : UNKNOWN),
        .estimated = estimated);
    PUT(row, "creation_s", NULL, TIME(creation_ns), .estimated = estimated);
    PUT(row, "creation_estimated", NULL, FLAG(estimated));
    PUT(row, "threads", "Threads", COUNT(threads_that_ran(task->construct)));
    PUT(row, "undeferred", "Undeferred", COUNT(task->sum->undeferred), .blank_if_zero = true,
        .starts_block = true);
    PUT(row, "untied", "Untied", COUNT(task->sum->untied), .blank_if_zero = true);
    PUT(row, "detached", "Detached", COUNT(task->sum->detached), .blank_if_zero = true);
    PUT(row, "not_run", "Not run", COUNT(figure_max(all->count - runs, 0)), .blank_if_zero = true);
    PUT(row, "dependences", "Dependences", COUNT(task->sum->dependences), .blank_if_zero = true);
}

void openmp_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct groups *constructs = &analysis->constructs;
    ADD_TABLE(tables, "openmp.constructs", "openmp_construct", "OpenMP constructs",
              ITEMS(constructs->items, constructs->count, describe_construct), .key_columns = 2,
              .row_limit = TABLE_ROWS, .sums_cost = true);
    add_nesting(tables, analysis->profile);
    ADD_TABLE(
        tables, "openmp.constructs.threads", "openmp_construct_thread",
        "OpenMP constructs by thread",
        ITEMS(analysis->construct_threads.items, analysis->construct_threads.count, describe_share),
        .form = TABLE_NESTED, .key_columns = 4, .row_limit = LONG_TABLE_ROWS, .sums_cost = true);
    ADD_TABLE(tables, "openmp.contention", "openmp_contention", "OpenMP contention",
              ITEMS(analysis->holders.items, analysis->holders.count, describe_holder),
              .key_columns = 2, .row_limit = SHORT_TABLE_ROWS);

    struct groups tasks = groups_gather(analysis->profile, ROWS_OPENMP_TASKS, true, &tables->arena);
    struct task_site *sites = NULL;
    size_t count = 0;
    FOR_EACH_GROUP (construct, *constructs) {
        const struct group *own = groups_find(&tasks, construct->key);
        if (own)
            ARENA_APPEND(&tables->arena, sites, count, (struct task_site){construct, own->sum});
    }
    ADD_TABLE(tables, "openmp.tasks", "openmp_task", "OpenMP tasks",
              ITEMS(sites, count, describe_task), .row_limit = TABLE_ROWS, .sums_cost = true);
}
