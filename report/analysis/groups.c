#include "report/analysis/groups.h"

#include "common/profile/registry.h"
#include "report/base/figures.h"

#include <stdlib.h>

enum { KEYS_AT_ONCE = 64 };

static int64_t number_in(const struct column *column, const void *row)
{
    return column ? *column_number(column, row) : UNKNOWN;
}

static const char *text_in(const struct column *column, const void *row)
{
    return column ? *column_text(column, row) : NULL;
}

int group_key_order(const struct group_key *a, const struct group_key *b)
{
    if (a == b)
        return 0;
    int order = name_order(a->name, b->name);
    if (!order)
        order = figure_order(a->number, b->number);
    return order ? order : place_order(&a->place, &b->place);
}

/* Rows of one key are mostly neighbours, and then share it. NULL when out of memory. */
static struct member *list_members(const struct profile *profile, enum row_kind kind, bool by_place,
                                   struct arena *arena)
{
    const struct schema *schema = schema_of(kind);
    const struct column *name = column_with_role(schema, ROLE_NAME);
    const struct column *number = column_with_role(schema, ROLE_QUALIFIER);
    const struct column *module = by_place ? column_with_role(schema, ROLE_PLACE) : NULL;
    const struct column *offset = module ? module + 1 : NULL;
    const struct column *rank = column_with_role(schema, ROLE_RANK);
    const struct column *thread = column_with_role(schema, ROLE_THREAD);
    struct member *members = arena_array(arena, profile->sets[kind].count, sizeof *members);
    struct group_key *key = NULL;
    size_t key_count = 0;
    for (size_t index = 0; members && index < profile->sets[kind].count; index++) {
        const void *row = profile_row(profile, kind, index),
                   *above = key ? members[index - 1].row : NULL;
        if (!key || key->name != text_in(name, row) || key->number != number_in(number, row) ||
            text_in(module, above) != text_in(module, row) ||
            number_in(offset, above) != number_in(offset, row)) {
            size_t batch = min_u64(KEYS_AT_ONCE, profile->sets[kind].count - index);
            key = key_count++ % KEYS_AT_ONCE ? key + 1 : arena_array(arena, batch, sizeof *key);
            if (!key)
                return NULL;
            *key =
                (struct group_key){text_in(name, row), number_in(number, row),
                                   place_of(profile, text_in(module, row), number_in(offset, row))};
        }
        members[index] = (struct member){key, number_in(rank, row), number_in(thread, row), row};
    }
    return members;
}

/* What tells one group's members from another's: their keys, and then these columns. */
struct division {
    const struct profile *profile;
    enum row_kind kind;
    column_set columns;
};

static int division_order(const struct division *by, const struct member *a, const struct member *b)
{
    int order = group_key_order(a->key, b->key);
    if (!by->columns)
        return order;
    FOR_EACH_COLUMN (column, schema_of(by->kind)) {
        if (order || !(by->columns & COLUMN_AT(column->offset)))
            continue;
        order = column_order(column, a->row, b->row);
        if (column->role != ROLE_PLACE || (!order && !column_order(column + 1, a->row, b->row)))
            continue;
        struct source_place of_a =
            place_of(by->profile, text_in(column, a->row), number_in(column + 1, a->row));
        struct source_place of_b =
            place_of(by->profile, text_in(column, b->row), number_in(column + 1, b->row));
        order = place_order(&of_a, &of_b);
    }
    return order;
}

static int member_order(const void *left, const void *right, void *division)
{
    const struct member *a = left, *b = right;
    int order = division_order(division, a, b);
    if (!order)
        order = figure_order(a->rank, b->rank);
    return order ? order : figure_order(a->thread, b->thread);
}

/* Sorts the members of `whole`, which are at `members`. Returns how many groups they make. */
static size_t sort_members(const struct group *whole, struct member *members, column_set columns)
{
    struct division by = {whole->profile, whole->kind, columns};
    qsort_r(members, whole->count, sizeof *members, member_order, &by);
    size_t count = 0;
    for (size_t index = 0; index < whole->count; index++)
        count += index == 0 || division_order(&by, &members[index - 1], &members[index]) != 0;
    return count;
}

/* Appends the groups that sort_members() counted. */
static void add_groups(struct groups *groups, const struct group *whole,
                       const struct member *members, column_set columns, struct arena *arena)
{
    struct division by = {whole->profile, whole->kind, columns};
    const struct schema *schema = schema_of(whole->kind);
    for (size_t first = 0, end = 1; first < whole->count; first = end++) {
        while (end < whole->count && division_order(&by, &members[first], &members[end]) == 0)
            end++;
        void *sum = end - first > 1 ? arena_array(arena, 1, schema->row_bytes) : NULL;
        for (size_t index = first; sum && index < end; index++)
            row_accumulate(schema, sum, members[index].row);
        groups->items[groups->count++] =
            (struct group){members[first].key, sum ? sum : members[first].row,
                           members + first,    end - first,
                           whole->profile,     whole->kind,
                           whole->by_place,    .is_part = columns && end - first < whole->count};
    }
}

struct groups groups_gather(const struct profile *profile, enum row_kind kind, bool by_place,
                            struct arena *arena)
{
    struct member *members = list_members(profile, kind, by_place, arena);
    if (!members)
        return (struct groups){0};
    struct group all = {.count = profile->sets[kind].count, profile, kind, by_place};
    struct groups groups = {arena_array(arena, sort_members(&all, members, 0), sizeof all), 0};
    if (groups.items)
        add_groups(&groups, &all, members, 0, arena);
    return groups;
}

struct groups groups_divide(struct groups groups, column_set columns, struct arena *arena)
{
    size_t member_count = 0, part_count = 0;
    FOR_EACH_GROUP (group, groups)
        member_count += group->count;
    struct member *members = arena_array(arena, member_count, sizeof *members), *next = members;
    if (!members)
        return (struct groups){0};
    FOR_EACH_GROUP (group, groups) {
        part_count +=
            sort_members(group, memcpy(next, group->members, group->count * sizeof *next), columns);
        next += group->count;
    }
    struct groups parts = {arena_array(arena, part_count, sizeof *parts.items), 0};
    for (size_t index = 0; parts.items && index < groups.count; index++) {
        struct group *group = &groups.items[index];
        size_t first = parts.count;
        add_groups(&parts, group, members, columns, arena);
        group->parts = (struct groups){parts.items + first, parts.count - first};
        members += group->count;
    }
    return parts;
}

wide_int group_value(const struct group *group, column_set columns)
{
    wide_int value = 0;
    FOR_EACH_COLUMN (column, schema_of(group->kind))
        if (columns & COLUMN_AT(column->offset))
            figure_add(&value, column_value(column, group->sum));
    return value;
}

/* The members of one list of groups lie in one array, in that list's first order. */
static int largest_first(const void *left, const void *right, void *columns)
{
    const struct group *a = left, *b = right;
    int order = figure_order(group_value(b, *(column_set *)columns),
                             group_value(a, *(column_set *)columns));
    return order ? order : (a->members > b->members) - (a->members < b->members);
}

struct groups groups_sorted(struct groups groups, column_set columns, struct arena *arena)
{
    struct group *items = arena_array(arena, groups.count, sizeof *items);
    if (!items || groups.count == 0)
        return (struct groups){items, 0};
    qsort_r(memcpy(items, groups.items, groups.count * sizeof *items), groups.count, sizeof *items,
            largest_first, &columns);
    return (struct groups){items, groups.count};
}

struct groups groups_gather_sorted(const struct profile *profile, enum row_kind kind, bool by_place,
                                   column_set columns, struct arena *arena)
{
    struct groups groups = groups_gather(profile, kind, by_place, arena);
    if (groups.count > 0)
        qsort_r(groups.items, groups.count, sizeof *groups.items, largest_first, &columns);
    return groups;
}

static int key_against_group(const void *key, const void *group)
{
    return group_key_order(key, ((const struct group *)group)->key);
}

const struct group *groups_find(const struct groups *groups, const struct group_key *key)
{
    if (groups->count == 0)
        return NULL;
    return bsearch(key, groups->items, groups->count, sizeof *groups->items, key_against_group);
}
