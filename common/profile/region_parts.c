#include "common/profile/region_parts.h"

#include "common/profile/registry.h"

#include <stdlib.h>
#include <string.h>

static int by_other_keys(const void *left, const void *right, void *part_schema)
{
    int order = 0;
    FOR_EACH_COLUMN (column, (const struct schema *)part_schema)
        if (order == 0 && column->rule == MERGE_KEY && column->role != ROLE_REGION)
            order = column_order(column, left, right);
    return order;
}

static bool has_sums(const struct schema *schema, const void *row)
{
    FOR_EACH_COLUMN (column, schema)
        if (column->rule == MERGE_SUM && column_value(column, row) > 0)
            return true;
    return false;
}

/* Moves the part's sums out of the total, into a new row. A column that the part lacks is copied
 * from the total, unless it is a sum: that stays with the total. */
static union any_row take_piece(const struct schema *schema, void *total,
                                const struct schema *part_schema, void *part)
{
    union any_row piece;
    memcpy(&piece, total, schema->row_bytes);
    FOR_EACH_COLUMN (column, schema)
        if (column->rule == MERGE_SUM && column_is_known(column, total))
            column_set_value(column, &piece, 0);
    FOR_EACH_COLUMN (column, part_schema) {
        if (column->type == COLUMN_TEXT)
            continue;
        wide_int wanted = column_value(column, part), held = column_value(column, total);
        wide_int taken = column->rule != MERGE_SUM || wanted < held ? wanted : held;
        column_set_value(column, &piece, taken);
        if (column->rule == MERGE_SUM) {
            column_set_value(column, total, held - taken);
            column_set_value(column, part, wanted - taken);
        }
    }
    return piece;
}

void profile_divide_by_region(struct profile *profile, enum row_kind kind, struct row_set *parts,
                              const struct schema *part_schema, bool (*may_hold)(const void *total))
{
    const struct schema *schema = schema_of(kind);
    const struct column *region = column_with_role(schema, ROLE_REGION);
    struct row_set *set = &profile->sets[kind];
    size_t total_count = set->count, first = 0;
    if (parts->count == 0 || total_count == 0)
        return;
    qsort_r(set->rows, total_count, schema->row_bytes, by_other_keys, (void *)part_schema);
    qsort_r(parts->rows, parts->count, schema->row_bytes, by_other_keys, (void *)part_schema);
    for (size_t next = 0; next < parts->count; next++) {
        void *part = row_set_at(parts, schema, next);
        for (size_t index = first; index < total_count && has_sums(part_schema, part); index++) {
            void *total = row_set_at(set, schema, index);
            int order = by_other_keys(total, part, (void *)part_schema);
            if (order > 0)
                break;
            first = order < 0 ? index + 1 : first;
            if (order < 0 || column_is_known(region, total) || (may_hold && !may_hold(total)))
                continue;
            union any_row piece = take_piece(schema, total, part_schema, part);
            if (!has_sums(schema, total))
                memcpy(total, &piece, schema->row_bytes);
            else if (has_sums(schema, &piece))
                profile_add(profile, kind, &piece);
        }
    }
}
