#include "common/profile/extremes.h"

#include "common/profile/fold_rows.h"

#include <stdlib.h>
#include <string.h>

struct share {
    int64_t rank;
    const char *name;
    const char *module;
    int64_t offset;
    const void *row;
};

static int order_of(uintptr_t a, uintptr_t b)
{
    return (a > b) - (a < b);
}

/* Any order does that makes equal ones neighbours, and a profile's equal texts share a pointer. */
static int by_rank_and_name(const struct share *a, const struct share *b)
{
    int order = order_of(a->rank, b->rank);
    return order ? order : order_of((uintptr_t)a->name, (uintptr_t)b->name);
}

static int by_rank_name_and_place(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    int order = by_rank_and_name(a, b);
    if (!order)
        order = order_of((uintptr_t)a->module, (uintptr_t)b->module);
    return order ? order : order_of(a->offset, b->offset);
}

static bool in_one_sum(const struct share *a, const struct share *b, bool by_place)
{
    return (by_place ? by_rank_name_and_place(a, b) : by_rank_and_name(a, b)) == 0;
}

/* `extreme` has its table, column and by_place set. */
static void add_sums(struct profile *profile, struct extreme_row extreme,
                     const struct column *column, const struct share *shares, size_t count)
{
    for (size_t next = 0; next < count;) {
        const struct share *first = &shares[next];
        int64_t sum = 0;
        for (; next < count && in_one_sum(first, &shares[next], extreme.by_place); next++)
            sum = numbers_sum(sum, *column_number(column, shares[next].row));
        extreme.name = first->name;
        extreme.module = extreme.by_place ? first->module : NULL;
        extreme.offset = extreme.by_place ? first->offset : UNKNOWN;
        extreme.ranks = 1;
        extreme.min = extreme.max = sum;
        extreme.min_rank = extreme.max_rank = first->rank;
        if (sum != UNKNOWN)
            profile_add(profile, ROWS_EXTREMES, &extreme);
    }
}

static size_t collect_shares(const struct profile *profile, enum row_kind kind,
                             const struct listed_ranks *listed, struct share *shares)
{
    const struct schema *schema = schema_of(kind);
    const struct column *rank = column_find(schema, "rank"), *name = extremes_name_column(schema);
    const struct column *module = column_find(schema, "module");
    const struct column *offset = column_find(schema, "offset");
    if (!rank || !name || !module || !offset)
        return 0;
    size_t count = 0;
    for (size_t index = 0; index < profile->sets[kind].count; index++) {
        const void *row = profile_row(profile, kind, index);
        if (!rank_is_listed(listed, *column_number(rank, row)))
            shares[count++] =
                (struct share){*column_number(rank, row), *column_text(name, row),
                               *column_text(module, row), *column_number(offset, row), row};
    }
    qsort(shares, count, sizeof *shares, by_rank_name_and_place);
    return count;
}

static bool sums_time(const struct column *column)
{
    const char *unit = strrchr(column->name, '_');
    return column->rule == MERGE_SUM && unit && strcmp(unit, "_ns") == 0;
}

void extremes_add(struct profile *profile, enum row_kind kind, const struct listed_ranks *listed)
{
    if (profile->sets[kind].count == 0)
        return;
    struct share *shares = calloc(profile->sets[kind].count, sizeof *shares);
    if (!shares) {
        profile->out_of_memory = true;
        return;
    }
    size_t count = collect_shares(profile, kind, listed, shares);
    const struct schema *schema = schema_of(kind);
    for (size_t index = 0; index < schema->column_count; index++) {
        const struct column *column = &schema->columns[index];
        for (int by_place = 0; by_place <= 1 && sums_time(column); by_place++)
            add_sums(profile,
                     (struct extreme_row){schema->name, column->name, .by_place = by_place}, column,
                     shares, count);
    }
    free(shares);
}
