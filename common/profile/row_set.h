/* The rows of one schema: their order, and their merge. */
#ifndef MPIPROF_PROFILE_ROW_SET_H
#define MPIPROF_PROFILE_ROW_SET_H

#include "common/base/string_pool.h"
#include "common/profile/schema.h"

/* A zeroed structure is empty. Its owner frees `rows`. */
struct row_set {
    void *rows;
    size_t count;
    size_t capacity;
};

static inline void *row_set_at(const struct row_set *set, const struct schema *schema, size_t index)
{
    return (char *)set->rows + index * schema->row_bytes;
}

/* Makes room for so many more rows. False when out of memory. */
bool row_set_reserve(struct row_set *set, const struct schema *schema, size_t more)
    CORE_SYMBOL(row_set_reserve);

/* Replaces the row's texts by their copies in `strings`. False when out of memory. */
bool row_intern_texts(const struct schema *schema, void *row, struct string_pool *strings)
    CORE_SYMBOL(row_intern_texts);

/* Appends a copy of the row, whose texts go to `strings`. False when out of memory. */
bool row_set_add(struct row_set *set, const struct schema *schema, const void *row,
                 struct string_pool *strings) CORE_SYMBOL(row_set_add);

/* Sorts the rows by their keys, unknown ones first, and merges those whose keys are equal. All time
 * bins first get the width of the widest. */
void row_set_normalize(struct row_set *set, const struct schema *schema)
    CORE_SYMBOL(row_set_normalize);

/* Of a normalized set: the width of its time bins, or 0 if it has none. */
int64_t row_set_bin_ns(const struct row_set *set, const struct schema *schema)
    CORE_SYMBOL(row_set_bin_ns);

/* Normalizes, with time bins that are at least so wide. */
void row_set_widen(struct row_set *set, const struct schema *schema, int64_t width_ns)
    CORE_SYMBOL(row_set_widen);

/* In a normalized set, the row with the same keys as `keys`, or NULL. */
const void *row_set_find(const struct row_set *set, const struct schema *schema, const void *keys);

/* Merges a row into a sum, whatever their keys. The sum starts as all zeros, and gets the keys of
 * its first row. */
void row_accumulate(const struct schema *schema, void *sum, const void *row)
    CORE_SYMBOL(row_accumulate);

/* Compares two rows by one column. An unknown value comes first. */
int column_order(const struct column *column, const void *left, const void *right)
    CORE_SYMBOL(column_order);

#endif
