#include "common/sources/timeline/size.h"

#include "common/profile/rows/job_rows.h"
#include "common/sources/samples/stacks.h"
#include "common/sources/timeline/rows.h"

#include <stdlib.h>

/* Tables that are kept at one width, and within one limit. */
struct tables {
    enum row_kind first, last;
    size_t most_rows;
    int64_t least_bins; /* below which they are made no wider */
};

static const struct tables fine = {ROWS_TIMELINE_STATES, ROWS_TIMELINE_BYTES, MOST_FINE_ROWS,
                                   MOST_COARSE_BINS};
static const struct tables threads = {ROWS_TIMELINE_THREADS, ROWS_TIMELINE_THREADS,
                                      MOST_THREAD_ROWS, MOST_COARSE_BINS / 2};
static const struct tables items = {ROWS_TIMELINE_MPI_CALLS, ROWS_TIMELINE_SAMPLES, MOST_ITEM_ROWS,
                                    MOST_COARSE_BINS / 2};

#define FOR_EACH_TABLE(kind, tables)                                                               \
    for (enum row_kind kind = (tables)->first; (kind) <= (tables)->last; (kind)++)

static const struct column *bin_column(const struct profile *profile, enum row_kind kind)
{
    return column_with_role(profile->schemas[kind], ROLE_TIME_BIN);
}

/* The rows of one thing. Its keys come first in them, and equal texts have equal pointers. */
struct run {
    size_t first, end;
    wide_int time_ns; /* of a rank */
};

static struct run run_at(const struct profile *profile, enum row_kind kind, size_t first)
{
    const struct column *bin = bin_column(profile, kind), *time = bin + 2;
    const struct column *rank = column_with_role(profile->schemas[kind], ROLE_RANK);
    const void *head = profile_row(profile, kind, first);
    struct run run = {first, first, 0};
    for (; run.end < profile->sets[kind].count &&
           memcmp(head, profile_row(profile, kind, run.end), bin->offset) == 0;
         run.end++)
        run.time_ns =
            numbers_sum(run.time_ns, column_value(time, profile_row(profile, kind, run.end)));
    const struct rank_row *owner =
        profile_find(profile, ROWS_RANKS, &(struct rank_row){.rank = *column_number(rank, head)});
    if (owner && rank_weight(owner) > 1)
        run.time_ns /= rank_weight(owner);
    return run;
}

/* Of the things that have at least that time. */
static size_t count_rows(const struct profile *profile, const struct tables *tables,
                         wide_int least_ns)
{
    size_t count = 0;
    FOR_EACH_TABLE(kind, tables)
    for (struct run run = {0}; run.end < profile->sets[kind].count;) {
        run = run_at(profile, kind, run.end);
        count += run.time_ns >= least_ns ? run.end - run.first + ROWS_PER_NAME : 0;
    }
    return count;
}

static bool fit(const struct profile *profile, const struct tables *tables)
{
    return count_rows(profile, tables, UNKNOWN) <= tables->most_rows;
}

static void widen(struct profile *profile, const struct tables *tables, int64_t width_ns)
{
    FOR_EACH_TABLE(kind, tables)
    if (row_set_bin_ns(&profile->sets[kind], profile->schemas[kind]) < width_ns)
        row_set_widen(&profile->sets[kind], profile->schemas[kind], width_ns);
}

static void widen_to_fit(struct profile *profile, const struct tables *tables)
{
    int64_t width_ns = 1, last_start_ns = 0;
    FOR_EACH_TABLE(kind, tables)
    {
        const struct column *bin = bin_column(profile, kind);
        for (size_t index = 0; index < profile->sets[kind].count; index++) {
            const void *row = profile_row(profile, kind, index);
            if (*column_number(bin, row) > last_start_ns)
                last_start_ns = *column_number(bin, row);
            if (*column_number(bin + 1, row) > width_ns)
                width_ns = *column_number(bin + 1, row);
        }
    }
    widen(profile, tables, width_ns);
    while (last_start_ns / width_ns >= tables->least_bins && !fit(profile, tables))
        widen(profile, tables, width_ns *= 2);
}

static void move_to_rest(const struct schema *schema, void *row)
{
    FOR_EACH_COLUMN (column, schema)
        if (column->rule == MERGE_KEY && column->unit == UNIT_FLAG)
            *column_number(column, row) = 1;
        else if (column->rule == MERGE_KEY && !column->required && column->role != ROLE_TIME_BIN &&
                 column->role != ROLE_BIN_WIDTH)
            column_set_unknown(column, row);
}

static void drop_cheapest(struct profile *profile, const struct tables *tables)
{
    enum { HIGHEST_POWER = 126 };
    int low = 0, high = HIGHEST_POWER;
    while (low < high) {
        int middle = (low + high) / 2;
        if (count_rows(profile, tables, (wide_int)1 << middle) <= tables->most_rows)
            high = middle;
        else
            low = middle + 1;
    }
    FOR_EACH_TABLE(kind, tables)
    {
        for (struct run run = {0}; run.end < profile->sets[kind].count;) {
            run = run_at(profile, kind, run.end);
            for (size_t index = run.first; run.time_ns < (wide_int)1 << high && index < run.end;
                 index++)
                move_to_rest(profile->schemas[kind], (void *)profile_row(profile, kind, index));
        }
        row_set_normalize(&profile->sets[kind], profile->schemas[kind]);
    }
}

/* As in a top list, but over all of a thread's bins. */
struct function_stack {
    int64_t stack;
    uint64_t time_ns;
};

static struct table_entry *function_of(const struct profile *profile, struct table *functions,
                                       const struct timeline_sample_row *row)
{
    const struct stack_row *stack = row->stack == UNKNOWN ? NULL : stack_find(profile, row->stack);
    if (!stack)
        return NULL;
    uint64_t key = hash_add(hash_add((uint64_t)row->rank, (uint64_t)row->thread), stack->caller);
    key = hash_add(hash_add(key, (uintptr_t)stack->module), stack->offset >> FUNCTION_OFFSET_BITS);
    return table_claim(functions, key | 1);
}

static void join_stacks(struct profile *profile)
{
    struct row_set *set = &profile->sets[ROWS_TIMELINE_SAMPLES];
    struct function_stack *chosen = calloc(set->count + 1, sizeof *chosen), *next = chosen;
    if (!chosen)
        return;
    struct table functions;
    table_init(&functions);
    FOR_EACH_ROW (timeline_sample_row, row, profile, ROWS_TIMELINE_SAMPLES) {
        struct table_entry *entry = function_of(profile, &functions, row);
        if (!entry)
            continue;
        struct function_stack *function = entry->value ? entry->value : (entry->value = next++);
        function->time_ns += (uint64_t)row->time_ns;
        uint64_t chance = hash_add((uint64_t)(row->stack ^ row->rank), function->time_ns);
        if (!function->stack || chance % max_u64(function->time_ns, 1) < (uint64_t)row->time_ns)
            function->stack = row->stack;
    }
    FOR_EACH_ROW (timeline_sample_row, row, profile, ROWS_TIMELINE_SAMPLES) {
        const struct table_entry *entry = function_of(profile, &functions, row);
        if (entry && entry->value)
            ((struct timeline_sample_row *)row)->stack =
                ((struct function_stack *)entry->value)->stack;
    }
    table_release(&functions);
    free(chosen);
    row_set_normalize(set, profile->schemas[ROWS_TIMELINE_SAMPLES]);
}

void timeline_bound(struct profile *profile)
{
    widen_to_fit(profile, &fine);
    widen_to_fit(profile, &threads);
    if (!fit(profile, &threads))
        drop_cheapest(profile, &threads);
    if (!fit(profile, &items))
        join_stacks(profile);
    widen_to_fit(profile, &items);
    if (!fit(profile, &items))
        drop_cheapest(profile, &items);
}

static void add_extreme(struct profile *profile, const char *figure, int64_t thread,
                        int64_t start_ns, wide_int value, int64_t width_ns)
{
    if (value > 0)
        profile_add(profile, ROWS_TIMELINE_EXTREMES,
                    &(struct timeline_extreme_row){figure, thread, start_ns, width_ns, 1, value,
                                                   value, value});
}

/* The extremes of wide bins do not follow from those of narrow ones, so the job's width comes
 * first. */
void timeline_add_extremes(struct profile *profile, const struct listed_ranks *listed)
{
    widen(profile, &fine, listed->bin_ns);
    FOR_EACH_ROW (timeline_state_row, row, profile, ROWS_TIMELINE_STATES)
        if (!rank_is_listed(listed, row->rank))
            add_extreme(profile, row->state, row->thread, row->start_ns, row->time_ns,
                        row->width_ns);
    FOR_EACH_ROW (timeline_bytes_row, row, profile, ROWS_TIMELINE_BYTES) {
        if (rank_is_listed(listed, row->rank))
            continue;
        FOR_EACH_COLUMN (column, profile->schemas[ROWS_TIMELINE_BYTES])
            if (column->unit == UNIT_BYTES)
                add_extreme(profile, column->name, UNKNOWN, row->start_ns,
                            column_value(column, row), row->width_ns);
    }
}
