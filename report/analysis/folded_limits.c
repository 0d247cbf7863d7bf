#include "report/analysis/folded_limits.h"

#include "common/profile/fold.h"
#include "common/profile/fold_rows.h"
#include "report/analysis/figures.h"

enum { MOST_ADDRESSES = 64 };

static const struct extreme_row *extreme_of(const struct profile *profile,
                                            const struct grouping *grouping, size_t field_offset,
                                            const void *row)
{
    const struct schema *schema = schema_of(grouping->kind);
    const struct column *name = column_find(schema, grouping->name_column);
    const struct column *module = column_find(schema, "module");
    const struct column *offset = column_find(schema, "offset");
    if (!module || !offset || grouping->number_column || name != extremes_name_column(schema))
        return NULL;
    struct extreme_row keys = {
        .table = schema->name,
        .by_place = grouping->by_place,
        .name = name ? *column_text(name, row) : NULL,
        .module = grouping->by_place ? *column_text(module, row) : NULL,
        .offset = grouping->by_place ? *column_number(offset, row) : UNKNOWN,
    };
    for (size_t index = 0; index < schema->column_count; index++)
        if (schema->columns[index].offset == field_offset)
            keys.column = schema->columns[index].name;
    return profile_find(profile, ROWS_EXTREMES, &keys);
}

struct extremes {
    const struct extreme_row *rows[MOST_ADDRESSES];
    size_t count;
};

/* False if they cannot all be had. */
static bool gather_extremes(const struct profile *profile, const struct group *group,
                            size_t field_offset, struct extremes *extremes)
{
    for (size_t member = 0; member < group->count; member++) {
        if (group->members[member].rank != OTHER_RANKS)
            continue;
        const struct extreme_row *row =
            extreme_of(profile, &group->grouping, field_offset, group->members[member].row);
        size_t index = 0;
        while (index < extremes->count && extremes->rows[index] != row)
            index++;
        if (!row || index == MOST_ADDRESSES)
            return false;
        extremes->rows[index] = row;
        extremes->count += index == extremes->count;
    }
    return true;
}

static void extend(struct limit *limit, bool first, int64_t value, int64_t rank)
{
    limit->reached = first || (limit->reached && rank == limit->rank && rank != UNKNOWN);
    limit->rank = rank;
    figure_add(&limit->value, value);
}

struct limits folded_limits(const struct profile *profile, const struct group *group,
                            size_t field_offset)
{
    struct extremes extremes = {0};
    if (!gather_extremes(profile, group, field_offset, &extremes))
        return (struct limits){.min.value = 0, .max.value = INT64_MAX};

    struct limits limits = {.min.rank = UNKNOWN};
    int64_t folded = profile_folded_ranks(profile), with_rows = 0;
    for (size_t index = 0; index < extremes.count; index++) {
        const struct extreme_row *row = extremes.rows[index];
        bool on_all = row->ranks == folded;
        extend(&limits.min, index == 0, on_all ? row->min : 0, on_all ? row->min_rank : UNKNOWN);
        extend(&limits.max, index == 0, row->max, row->max_rank);
        figure_add(&with_rows, row->ranks);
    }
    limits.min.reached |= with_rows < folded;
    return limits;
}
