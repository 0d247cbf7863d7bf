#include "common/profile/profile.h"

#include <stdlib.h>
#include <string.h>

void profile_init(struct profile *profile)
{
    *profile = (struct profile){0};
    string_pool_init(&profile->strings);
}

void profile_release(struct profile *profile)
{
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        free(profile->sets[kind].rows);
    string_pool_release(&profile->strings);
    profile_init(profile);
}

static bool make_room(struct row_set *set, size_t row_bytes)
{
    if (set->count < set->capacity)
        return true;
    size_t capacity = max_u64(16, 2 * set->capacity);
    void *rows = reallocarray(set->rows, capacity, row_bytes);
    if (!rows)
        return false;
    set->rows = rows;
    set->capacity = capacity;
    return true;
}

static bool intern_texts(struct string_pool *strings, const struct schema *schema, void *row)
{
    for (size_t index = 0; index < schema->column_count; index++) {
        const struct column *column = &schema->columns[index];
        if (column->type != COLUMN_TEXT || !*column_text(column, row))
            continue;
        const char **text = column_text(column, row);
        *text = string_pool_intern(strings, *text);
        if (!*text)
            return false;
    }
    return true;
}

void profile_add(struct profile *profile, enum row_kind kind, const void *row)
{
    const struct schema *schema = schema_of(kind);
    struct row_set *set = &profile->sets[kind];
    union any_row copy;
    memcpy(&copy, row, schema->row_bytes);
    if (intern_texts(&profile->strings, schema, &copy) && make_room(set, schema->row_bytes))
        memcpy((char *)set->rows + set->count++ * schema->row_bytes, &copy, schema->row_bytes);
    else
        profile->out_of_memory = true;
}

void profile_add_all(struct profile *into, enum row_kind kind, const struct profile *other)
{
    for (size_t index = 0; index < other->sets[kind].count; index++)
        profile_add(into, kind, profile_row(other, kind, index));
    into->out_of_memory |= other->out_of_memory;
}

static int compare_cells(const struct column *column, const void *left, const void *right)
{
    if (column->type != COLUMN_TEXT) {
        wide_int a = column_value(column, left), b = column_value(column, right);
        return (a > b) - (a < b);
    }
    const char *a = *column_text(column, left), *b = *column_text(column, right);
    if (a == b)
        return 0;
    return a && b ? strcmp(a, b) : (a ? 1 : -1);
}

static int compare_keys(const void *left, const void *right, void *context)
{
    const struct schema *schema = context;
    int order = 0;
    for (size_t index = 0; index < schema->column_count && order == 0; index++)
        if (schema->columns[index].rule == MERGE_KEY)
            order = compare_cells(&schema->columns[index], left, right);
    return order;
}

/* Negative if `other` has the better claim to be a column's extreme, and 0 on a tie. */
static int compare_claims(const struct column *column, const void *other, const void *into)
{
    bool other_known = column_is_known(column, other), into_known = column_is_known(column, into);
    if (other_known != into_known)
        return other_known ? -1 : 1;
    int order = compare_cells(column, other, into);
    return column->rule == MERGE_MAX ? -order : order;
}

static void merge_cell(const struct column *column, void *into, const void *other)
{
    if (column->rule == MERGE_KEY)
        return;
    if (column->rule == MERGE_SUM) {
        column_set_value(column, into,
                         numbers_sum(column_value(column, into), column_value(column, other)));
        return;
    }
    int order = column->rule == MERGE_WITH_PREVIOUS ? compare_claims(column - 1, other, into) : 0;
    if ((order ? order : compare_claims(column, other, into)) >= 0)
        return;
    if (column->type == COLUMN_TEXT)
        *column_text(column, into) = *column_text(column, other);
    else
        column_set_value(column, into, column_value(column, other));
}

/* From the last column, so that MERGE_WITH_PREVIOUS sees the previous column unmerged. */
static void merge_row(const struct schema *schema, void *into, const void *other)
{
    for (size_t column = schema->column_count; column-- > 0;)
        merge_cell(&schema->columns[column], into, other);
}

void row_accumulate(const struct schema *schema, void *sum, const void *row)
{
    static const union any_row empty;
    if (memcmp(sum, &empty, schema->row_bytes) == 0)
        memcpy(sum, row, schema->row_bytes);
    else
        merge_row(schema, sum, row);
}

static void normalize_set(struct row_set *set, const struct schema *schema)
{
    if (set->count < 2)
        return;
    size_t bytes = schema->row_bytes;
    qsort_r(set->rows, set->count, bytes, compare_keys, (void *)schema);

    char *rows = set->rows;
    size_t kept = 1;
    for (size_t index = 1; index < set->count; index++) {
        char *last = rows + (kept - 1) * bytes;
        const char *row = rows + index * bytes;
        if (compare_keys(last, row, (void *)schema) != 0)
            memmove(rows + kept++ * bytes, row, bytes);
        else
            merge_row(schema, last, row);
    }
    set->count = kept;
}

void profile_normalize(struct profile *profile)
{
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        normalize_set(&profile->sets[kind], schema_of(kind));
}

void profile_merge(struct profile *into, const struct profile *other)
{
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        profile_add_all(into, kind, other);
    profile_normalize(into);
}

const void *profile_find(const struct profile *profile, enum row_kind kind, const void *keys)
{
    size_t low = 0, high = profile->sets[kind].count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const void *row = profile_row(profile, kind, middle);
        int order = compare_keys(keys, row, (void *)schema_of(kind));
        if (order == 0)
            return row;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}
