#include "report/analysis/spread.h"

#include "common/profile/registry.h"
#include "common/profile/rows/fold_rows.h"
#include "report/base/figures.h"

static void lower_min(struct spread *spread, int64_t rank, wide_int value)
{
    if (value < spread->min ||
        (value == spread->min && rank != UNKNOWN && rank < spread->min_rank)) {
        spread->min = value;
        spread->min_rank = rank;
    }
}

static void raise_max(struct spread *spread, int64_t rank, wide_int value)
{
    if (value > spread->max || (value == spread->max && rank < spread->max_rank)) {
        spread->max = value;
        spread->max_rank = rank;
    }
}

void spread_add(struct spread *spread, int64_t rank, wide_int value)
{
    if (value == UNKNOWN)
        return;
    if (spread->ranks == 0)
        *spread = (struct spread){.min = value, .min_rank = rank, .max = value, .max_rank = rank};
    lower_min(spread, rank, value);
    raise_max(spread, rank, value);
    figure_add(&spread->sum, value);
    figure_add(&spread->ranks, 1);
}

static void add_folded(struct spread *spread, int64_t ranks, wide_int sum)
{
    if (sum == UNKNOWN)
        return;
    if (spread->ranks == 0)
        spread->min = spread->max = spread->min_rank = spread->max_rank = UNKNOWN;
    figure_add(&spread->sum, sum);
    figure_add(&spread->ranks, ranks);
}

void spread_add_rank(struct spread *spread, const struct profile *profile, int64_t rank,
                     wide_int value)
{
    if (rank != OTHER_RANKS) {
        spread_add(spread, rank, value);
        return;
    }
    add_folded(spread, profile_folded_ranks(profile), value);
    spread->min_is_bound = spread->min != 0;
    spread->max_is_bound = value == UNKNOWN || value > spread->max;
}

void spread_add_rank_figure(struct spread *spread, const struct rank_row *rank, wide_int value)
{
    if (rank->rank == OTHER_RANKS)
        add_folded(spread, rank->folded, value);
    else
        spread_add(spread, rank->rank, value);
}

wide_int spread_mean(const struct spread *spread)
{
    return spread->ranks ? spread->sum / spread->ranks : UNKNOWN;
}

/* NULL if none was kept. */
static const struct extreme_row *extreme_of(const struct group *group, const struct column *column)
{
    const struct schema *schema = schema_of(group->kind);
    if (group->is_part || column_with_role(schema, ROLE_QUALIFIER))
        return NULL;
    const struct source_place *place = &group->key->place;
    struct extreme_row keys = {
        schema->name, .by_place = group->by_place,          group->key->name, place->line,
        place->file,  place->file ? place->function : NULL, place->module,    place->offset};
    keys.column = column->name;
    return profile_find(group->profile, ROWS_EXTREMES, &keys);
}

static void add_folded_share(struct spread *spread, const struct profile *profile,
                             const struct extreme_row *extreme, wide_int sum)
{
    int64_t folded = profile_folded_ranks(profile);
    if (sum == UNKNOWN || (sum > 0 && !extreme)) {
        spread_add_rank(spread, profile, OTHER_RANKS, sum);
        return;
    }
    add_folded(spread, folded, sum);
    if (!extreme || extreme->ranks < folded)
        lower_min(spread, UNKNOWN, 0);
    if (extreme) {
        lower_min(spread, extreme->min_rank, extreme->min);
        raise_max(spread, extreme->max_rank, extreme->max);
    }
}

/* Of the members from `*index` on that share a rank. Moves past them. */
static wide_int sum_of_rank(const struct group *group, size_t *index, const struct column *column)
{
    int64_t rank = group->members[*index].rank;
    wide_int sum = 0;
    for (; *index < group->count && group->members[*index].rank == rank; ++*index)
        figure_add(&sum, column_value(column, group->members[*index].row));
    return sum;
}

struct spread spread_of_group(const struct group *group, column_set one_column)
{
    const struct profile *profile = group->profile;
    const struct column *column = schema_of(group->kind)->columns;
    while (COLUMN_AT(column->offset) != one_column)
        column++;
    const struct rank_row *ranks = profile->sets[ROWS_RANKS].rows;
    int64_t folded = profile_folded_ranks(profile);
    size_t listed = profile->sets[ROWS_RANKS].count - (folded != 0), first_absent = 0, index = 0;
    struct spread spread = {0};
    while (index < group->count && group->members[index].rank != OTHER_RANKS) {
        int64_t rank = group->members[index].rank;
        spread_add(&spread, rank, sum_of_rank(group, &index, column));
        first_absent += first_absent < listed && ranks[first_absent].rank == rank;
    }
    /* One absent rank stands for them all, so that a site's cost follows its own rows. */
    if (first_absent < listed) {
        spread_add(&spread, ranks[first_absent].rank, 0);
        spread.ranks = (int64_t)listed;
    }
    if (folded)
        add_folded_share(&spread, profile, extreme_of(group, column),
                         index < group->count ? sum_of_rank(group, &index, column) : 0);
    return spread;
}
