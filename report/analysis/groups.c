#include "report/analysis/groups.h"

#include "common/profile/registry.h"
#include "report/base/figures.h"

#include <stdlib.h>

/* Each is NULL if the kind lacks it or the grouping does not use it. */
struct key_columns {
    const struct column *name, *number, *module, *offset, *rank, *thread;
};

static struct key_columns find_columns(struct grouping grouping)
{
    const struct schema *schema = schema_of(grouping.kind);
    const struct column *module = grouping.by_place ? column_with_role(schema, ROLE_PLACE) : NULL;
    return (struct key_columns){
        .name = column_with_role(schema, ROLE_NAME),
        .number = column_with_role(schema, ROLE_QUALIFIER),
        .module = module,
        .offset = module ? module + 1 : NULL,
        .rank = column_with_role(schema, ROLE_RANK),
        .thread = column_with_role(schema, ROLE_THREAD),
    };
}

static int64_t number_in(const struct column *column, const void *row)
{
    return column ? *column_number(column, row) : UNKNOWN;
}

static const char *text_in(const struct column *column, const void *row)
{
    return column ? *column_text(column, row) : NULL;
}

static bool share_key(const struct key_columns *columns, const void *a, const void *b)
{
    return text_in(columns->name, a) == text_in(columns->name, b) &&
           number_in(columns->number, a) == number_in(columns->number, b) &&
           text_in(columns->module, a) == text_in(columns->module, b) &&
           number_in(columns->offset, a) == number_in(columns->offset, b);
}

static const struct group_key *make_key(const struct profile *profile,
                                        const struct key_columns *columns, const void *row,
                                        struct arena *arena)
{
    struct group_key *key = arena_array(arena, 1, sizeof *key);
    if (key)
        *key = (struct group_key){
            text_in(columns->name, row), number_in(columns->number, row),
            place_of(profile, text_in(columns->module, row), number_in(columns->offset, row))};
    return key;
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

static int member_order(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = group_key_order(a->key, b->key);
    if (!order)
        order = figure_order(a->rank, b->rank);
    return order ? order : figure_order(a->thread, b->thread);
}

static struct member *sorted_members(const struct profile *profile, struct grouping grouping,
                                     struct arena *arena)
{
    struct key_columns columns = find_columns(grouping);
    size_t count = profile->sets[grouping.kind].count;
    struct member *members = arena_array(arena, count, sizeof *members);
    if (!members)
        return NULL;
    for (size_t index = 0; index < count; index++) {
        const void *row = profile_row(profile, grouping.kind, index);
        const struct group_key *key = index > 0 && share_key(&columns, members[index - 1].row, row)
                                          ? members[index - 1].key
                                          : make_key(profile, &columns, row, arena);
        if (!key)
            return NULL;
        members[index] =
            (struct member){key, number_in(columns.rank, row), number_in(columns.thread, row), row};
    }
    qsort(members, count, sizeof *members, member_order);
    return members;
}

static bool starts_group(const struct member *members, size_t index)
{
    return index == 0 || group_key_order(members[index - 1].key, members[index].key) != 0;
}

struct groups groups_gather(const struct profile *profile, struct grouping grouping,
                            struct arena *arena)
{
    const struct member *members = sorted_members(profile, grouping, arena);
    size_t member_count = members ? profile->sets[grouping.kind].count : 0, group_count = 0;
    for (size_t index = 0; index < member_count; index++)
        group_count += starts_group(members, index);

    struct groups groups = {arena_array(arena, group_count, sizeof *groups.items), 0};
    for (size_t index = 0; groups.items && index < member_count; index++) {
        if (starts_group(members, index))
            groups.items[groups.count++] =
                (struct group){members[index].key, &members[index], 0, grouping, false};
        groups.items[groups.count - 1].count++;
    }
    return groups;
}

void group_sum(const struct group *group, void *sum)
{
    for (size_t index = 0; index < group->count; index++)
        row_accumulate(schema_of(group->grouping.kind), sum, group->members[index].row);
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
