#include "report/analysis/counters.h"

#include "common/profile/registry.h"
#include "report/base/figures.h"

#include <stdlib.h>

static size_t number_of(const struct counter_analysis *counters, const char *name)
{
    size_t number = 0;
    while (number < counters->name_count && counters->names[number] != name)
        number++;
    return number;
}

static void gather_names(struct counter_analysis *counters, const struct profile *profile)
{
    FOR_EACH_ROW (counter_row, row, profile, ROWS_COUNTERS)
        if (counters->name_count < MOST_COUNTERS &&
            number_of(counters, row->counter) == counters->name_count)
            counters->names[counters->name_count++] = row->counter;
    qsort(counters->names, counters->name_count, sizeof *counters->names, name_pointer_order);
}

static wide_int wall_ns_of(const struct profile *profile, int64_t rank)
{
    const struct rank_row *row =
        profile_find(profile, ROWS_RANKS, &(struct rank_row){.rank = rank});
    return row && rank != OTHER_RANKS ? row->wall_ns : UNKNOWN;
}

static wide_int parallel_ns_at(const struct groups *constructs, const struct source_place *place)
{
    wide_int longest_ns = UNKNOWN;
    FOR_EACH_GROUP (construct, *constructs)
        if (construct_is_region(construct->key->name) &&
            place_order(&construct->key->place, place) == 0)
            FOR_EACH_GROUP (thread, construct->parts)
                if (thread->members->rank != OTHER_RANKS)
                    longest_ns = figure_max(longest_ns, construct_in_run(thread).time_ns);
    return longest_ns;
}

/* Not a rank's time, which is a sum where several threads begin the region side by side. */
static wide_int longest_thread_ns(const struct named_summary *region)
{
    wide_int longest_ns = UNKNOWN;
    for (size_t index = 0; index < region->thread_count; index++)
        if (region->threads[index].row->rank != OTHER_RANKS)
            longest_ns = figure_max(longest_ns, region->threads[index].time.measured_ns);
    return longest_ns;
}

static struct counted_scope scope_of(enum counted_kind kind, int64_t rank, int64_t thread,
                                     wide_int elapsed_ns)
{
    return (struct counted_scope){kind, rank, thread, .place = UNKNOWN_PLACE,
                                  .elapsed_ns = elapsed_ns};
}

static void add_to(struct catalogue *scopes, struct counted_scope example, size_t number,
                   const struct counter_row *row)
{
    struct counted_scope *scope = catalogue_item(scopes, &example);
    if (scope && !scope->counts[number])
        scope->counts[number] = arena_array(scopes->arena, 1, sizeof *row);
    if (scope && scope->counts[number])
        row_accumulate(schema_of(ROWS_COUNTERS), scope->counts[number], row);
}

static bool is_in(const struct counter_row *row, enum counter_scope scope)
{
    return strcmp(row->scope, counter_scope_name(scope)) == 0;
}

static void add_row(struct catalogue *scopes, const struct job_summary *job,
                    const struct region_tree *regions, size_t number, const struct counter_row *row)
{
    if (is_in(row, SCOPE_THREAD)) {
        wide_int wall_ns = wall_ns_of(regions->profile, row->rank);
        add_to(scopes, scope_of(COUNTED_JOB, UNKNOWN, UNKNOWN, job->wall_ns), number, row);
        add_to(scopes, scope_of(COUNTED_RANK, row->rank, UNKNOWN, wall_ns), number, row);
        add_to(scopes, scope_of(COUNTED_THREAD, row->rank, row->thread, wall_ns), number, row);
    } else if (is_in(row, SCOPE_PARALLEL)) {
        struct counted_scope scope = scope_of(COUNTED_PARALLEL, UNKNOWN, UNKNOWN, UNKNOWN);
        scope.place = place_of(regions->profile, row->module, row->offset);
        add_to(scopes, scope, number, row);
    } else if (is_in(row, SCOPE_REGION)) {
        FOR_EACH_NAME_AROUND (node, regions, row->region) {
            struct counted_scope scope = scope_of(COUNTED_REGION, UNKNOWN, UNKNOWN, UNKNOWN);
            scope.region = node->summary;
            add_to(scopes, scope, number, row);
        }
    }
}

static int scope_order(const void *left, const void *right)
{
    const struct counted_scope *a = left, *b = right;
    int order = figure_order(a->kind, b->kind);
    order = order ? order : figure_order(a->rank, b->rank);
    order = order ? order : figure_order(a->thread == UNKNOWN, b->thread == UNKNOWN);
    order = order ? order : figure_order(a->thread, b->thread);
    order = order ? order : figure_order(b->elapsed_ns, a->elapsed_ns);
    if (order == 0 && a->region)
        order = name_order(a->region->name, b->region->name);
    return order ? order : place_order(&a->place, &b->place);
}

struct counter_analysis counters_analyse(const struct profile *profile,
                                         const struct job_summary *job,
                                         const struct groups *constructs,
                                         const struct region_tree *regions, struct arena *arena)
{
    struct counter_analysis counters = {0};
    if (arena->out_of_memory)
        return counters;
    gather_names(&counters, profile);
    struct catalogue scopes = CATALOGUE_OF(struct counted_scope, counts, arena);
    FOR_EACH_ROW (counter_row, row, profile, ROWS_COUNTERS) {
        size_t number = number_of(&counters, row->counter);
        if (number < counters.name_count)
            add_row(&scopes, job, regions, number, row);
    }
    struct counted_scope **items = (struct counted_scope **)scopes.items;
    for (size_t index = 0; index < scopes.count; index++)
        if (items[index]->kind == COUNTED_PARALLEL)
            items[index]->elapsed_ns = parallel_ns_at(constructs, &items[index]->place);
        else if (items[index]->region)
            items[index]->elapsed_ns = longest_thread_ns(items[index]->region);
    catalogue_close(&scopes, scope_order);
    items = (struct counted_scope **)scopes.items;
    for (size_t index = 0; index < scopes.count; index++) {
        struct counted_scopes *list = &counters.scopes[items[index]->kind];
        if (list->count++ == 0)
            list->items = &items[index];
    }
    if (counters.scopes[COUNTED_JOB].count == 0)
        counters.name_count = 0;
    return counters;
}

const struct counted_scope *counters_of_region(const struct counter_analysis *counters,
                                               const char *name)
{
    const struct counted_scopes *regions = &counters->scopes[COUNTED_REGION];
    for (size_t index = 0; index < regions->count; index++)
        if (regions->items[index]->region->name == name)
            return regions->items[index];
    return NULL;
}
