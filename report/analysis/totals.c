#include "report/analysis/totals.h"

#include <string.h>

/* A table whose every row must have a region describes the regions themselves. */
static bool divides_total(const struct schema *schema, const struct column *column)
{
    return column->role == ROLE_TIME_BIN || column->role == ROLE_BIN_WIDTH ||
           (column->role == ROLE_REGION && !column_with_role(schema, ROLE_REGION)->required);
}

static bool is_divided(const struct row_set *set, const struct schema *schema)
{
    FOR_EACH_COLUMN (column, schema)
        for (size_t index = 0; divides_total(schema, column) && index < set->count; index++)
            if (column_is_known(column, row_set_at(set, schema, index)))
                return true;
    return false;
}

const struct profile *profile_totals(const struct profile *profile, struct arena *arena)
{
    struct profile *totals = arena_array(arena, 1, sizeof *totals);
    if (!totals)
        return NULL;
    *totals = *profile;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        const struct schema *schema = profile->schemas[kind];
        struct row_set *set = &totals->sets[kind];
        if (!is_divided(set, schema))
            continue;
        set->rows = arena_array(arena, set->count, schema->row_bytes);
        if (!set->rows)
            return NULL;
        memcpy(set->rows, profile->sets[kind].rows, set->count * schema->row_bytes);
        FOR_EACH_COLUMN (column, schema)
            for (size_t index = 0; divides_total(schema, column) && index < set->count; index++)
                column_set_unknown(column, row_set_at(set, schema, index));
        row_set_normalize(set, schema);
    }
    return totals;
}
