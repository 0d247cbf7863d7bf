#include "common/profile/row_set.h"

#include <stdlib.h>
#include <string.h>

bool row_set_reserve(struct row_set *set, const struct schema *schema, size_t more)
{
    if (set->count + more <= set->capacity)
        return true;
    size_t capacity = max_u64(max_u64(16, set->count + more), 2 * set->capacity);
    void *rows = reallocarray(set->rows, capacity, schema->row_bytes);
    if (!rows)
        return false;
    set->rows = rows;
    set->capacity = capacity;
    return true;
}

/* Hashing is slow, and most texts are those of the row above, if there is one. */
static bool intern_texts(const struct schema *schema, void *row, const void *above,
                         struct string_pool *strings)
{
    FOR_EACH_COLUMN (column, schema) {
        if (column->type != COLUMN_TEXT || !*column_text(column, row))
            continue;
        const char **text = column_text(column, row);
        const char *known = above ? *column_text(column, above) : NULL;
        *text = known && strcmp(known, *text) == 0 ? known : string_pool_intern(strings, *text);
        if (!*text)
            return false;
    }
    return true;
}

bool row_intern_texts(const struct schema *schema, void *row, struct string_pool *strings)
{
    return intern_texts(schema, row, NULL, strings);
}

bool row_set_add(struct row_set *set, const struct schema *schema, const void *row,
                 struct string_pool *strings)
{
    union any_row copy;
    memcpy(&copy, row, schema->row_bytes);
    const void *above = set->count ? row_set_at(set, schema, set->count - 1) : NULL;
    if (!intern_texts(schema, &copy, above, strings) || !row_set_reserve(set, schema, 1))
        return false;
    memcpy(row_set_at(set, schema, set->count++), &copy, schema->row_bytes);
    return true;
}

int column_order(const struct column *column, const void *left, const void *right)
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

/* Every key is eight bytes, and equal bytes are an equal value. */
static int compare_keys(const void *left, const void *right, void *context)
{
    FOR_EACH_COLUMN (column, (const struct schema *)context) {
        if (column->rule != MERGE_KEY ||
            memcmp(column_number(column, left), column_number(column, right), sizeof(int64_t)) == 0)
            continue;
        int order = column_order(column, left, right);
        if (order)
            return order;
    }
    return 0;
}

/* Negative if `other` has the column's minimum or maximum, and 0 on a tie. A known value wins. */
static int extreme_order(const struct column *column, const void *other, const void *into)
{
    bool other_known = column_is_known(column, other), into_known = column_is_known(column, into);
    if (other_known != into_known)
        return other_known ? -1 : 1;
    int order = column_order(column, other, into);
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
    int order = column->rule == MERGE_WITH_PREVIOUS ? extreme_order(column - 1, other, into) : 0;
    if ((order ? order : extreme_order(column, other, into)) >= 0)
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

/* Ranks that ran for different times have bins of different widths. The widest hold the others. */
static void widen_bins(struct row_set *set, const struct schema *schema, int64_t width_ns)
{
    const struct column *start = column_with_role(schema, ROLE_TIME_BIN);
    for (size_t index = 0; start && index < set->count; index++)
        if (*column_number(start + 1, row_set_at(set, schema, index)) > width_ns)
            width_ns = *column_number(start + 1, row_set_at(set, schema, index));
    for (size_t index = 0; start && index < set->count; index++) {
        void *row = row_set_at(set, schema, index);
        if (!column_is_known(start, row) || width_ns <= 0)
            continue;
        *column_number(start, row) -= *column_number(start, row) % width_ns;
        *column_number(start + 1, row) = width_ns;
    }
}

/* Of the rows from `first` on that are in order. */
static size_t end_of_run(const struct row_set *set, const struct schema *schema, size_t first)
{
    size_t end = first + 1;
    while (end < set->count && compare_keys(row_set_at(set, schema, end - 1),
                                            row_set_at(set, schema, end), (void *)schema) <= 0)
        end++;
    return end;
}

/* The first `head` rows are in order. Often the others are too, being another profile's. */
static void sort_rows(struct row_set *set, const struct schema *schema, size_t head)
{
    size_t bytes = schema->row_bytes, tail = set->count - head;
    char *later = end_of_run(set, schema, head) == set->count ? malloc(tail * bytes) : NULL;
    if (!later) {
        qsort_r(set->rows, set->count, bytes, compare_keys, (void *)schema);
        return;
    }
    memcpy(later, row_set_at(set, schema, head), tail * bytes);
    while (tail > 0) {
        void *into = row_set_at(set, schema, head + tail - 1);
        if (head > 0 && compare_keys(row_set_at(set, schema, head - 1), later + (tail - 1) * bytes,
                                     (void *)schema) > 0)
            memcpy(into, row_set_at(set, schema, --head), bytes);
        else
            memcpy(into, later + --tail * bytes, bytes);
    }
    free(later);
}

void row_set_normalize(struct row_set *set, const struct schema *schema)
{
    if (set->count < 2)
        return;
    widen_bins(set, schema, 1);
    size_t bytes = schema->row_bytes;
    char *rows = set->rows;
    size_t kept = 1;
    while (kept < set->count &&
           compare_keys(rows + (kept - 1) * bytes, rows + kept * bytes, (void *)schema) < 0)
        kept++;
    size_t head = end_of_run(set, schema, kept - 1);
    if (head < set->count) {
        sort_rows(set, schema, head);
        kept = 1;
    }
    for (size_t index = kept; index < set->count; index++) {
        char *last = rows + (kept - 1) * bytes;
        const char *row = rows + index * bytes;
        if (compare_keys(last, row, (void *)schema) != 0)
            memmove(rows + kept++ * bytes, row, bytes);
        else
            merge_row(schema, last, row);
    }
    set->count = kept;
}

int64_t row_set_bin_ns(const struct row_set *set, const struct schema *schema)
{
    const struct column *width = column_with_role(schema, ROLE_BIN_WIDTH);
    return width && set->count ? *column_number(width, set->rows) : 0;
}

void row_set_widen(struct row_set *set, const struct schema *schema, int64_t width_ns)
{
    widen_bins(set, schema, width_ns);
    row_set_normalize(set, schema);
}

const void *row_set_find(const struct row_set *set, const struct schema *schema, const void *keys)
{
    for (size_t low = 0, high = set->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = compare_keys(keys, row_set_at(set, schema, middle), (void *)schema);
        if (order == 0)
            return row_set_at(set, schema, middle);
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}
