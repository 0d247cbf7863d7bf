/* Joins the members' parts in each collective, which they number alike. */
#include "common/base/hash.h"
#include "report/trace/matching_parts.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct collective_rule {
    const char *name; /* with no "MPI_", no "I" and no "_c" */
    enum collective_flow flow;
    bool needs_each; /* whoever gets any data gets some from each rank of the flow */
};

/* The rest, such as the making of a communicator, may or may not hold their members up. */
static const struct collective_rule rules[] = {
    {"barrier", ALL_TO_ALL, true},        {"allreduce", ALL_TO_ALL, true},
    {"allgather", ALL_TO_ALL, true},      {"alltoall", ALL_TO_ALL, true},
    {"reduce_scatter", ALL_TO_ALL, true}, {"reduce_scatter_block", ALL_TO_ALL, true},
    {"allgatherv", ALL_TO_ALL, false},    {"bcast", ROOT_TO_ALL, true},
    {"scatter", ROOT_TO_ALL, true},       {"scatterv", ROOT_TO_ALL, true},
    {"reduce", ALL_TO_ROOT, true},        {"gather", ALL_TO_ROOT, true},
    {"gatherv", ALL_TO_ROOT, false},      {"scan", LOWER_TO_HIGHER, false},
    {"exscan", LOWER_TO_HIGHER, false},
};
static const struct collective_rule other_rule = {"", SOME_TO_SOME, false};

static const struct collective_rule *rule_of(const struct matching *matching,
                                             const struct operation *operation)
{
    const char *name = matching->trace->sites[operation->site_index].name;
    if (strncmp(name, "MPI_", 4) != 0)
        return &other_rule;
    name += name[4] == 'I' ? 5 : 4;
    for (const struct collective_rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        size_t length = strlen(rule->name);
        if (strncasecmp(name, rule->name, length) == 0 &&
            (!name[length] || strcmp(name + length, "_c") == 0))
            return rule;
    }
    return &other_rule;
}

enum needed_members matching_needed_members(const struct matching *matching,
                                            const struct operation *operation)
{
    if (!operation->has_data || operation->partner == NO_OPERATION)
        return NEEDS_NONE;
    const struct collective *collective = &matching->collectives[operation->partner];
    if (collective->flow == ROOT_TO_ALL)
        return collective->root != NO_OPERATION ? NEEDS_ROOT : NEEDS_NONE;
    bool is_root = collective->root == operation - matching->operations;
    return collective->flow == ALL_TO_ALL || is_root ? NEEDS_ALL : NEEDS_NONE;
}

/* Fills in the instance. False if its members do not belong together. */
static bool describe(struct matching *matching, struct collective *collective)
{
    const struct operation *first = &matching->operations[collective->members[0]];
    const struct collective_rule *rule = rule_of(matching, first);
    const struct trace_communicator *group =
        trace_find_communicator(matching->trace, first->communicator);
    /* Between two groups, data comes only from the other one. */
    bool needs_each = rule->needs_each && group && !group->sizes[1];
    collective->flow = rule->flow;
    for (uint32_t index = 0; index < collective->count; index++) {
        struct operation *member = &matching->operations[collective->members[index]];
        if (member->site_index != first->site_index && rule_of(matching, member) != rule)
            return false;
        if (member->peer == matching->trace->ranks[member->rank_index].rank)
            collective->root = collective->members[index];
        member->has_data &= needs_each;
    }
    return true;
}

static void set_partners(struct matching *matching, const struct collective *collective,
                         uint32_t partner)
{
    for (uint32_t index = 0; index < collective->count; index++)
        matching->operations[collective->members[index]].partner = partner;
}

static bool is_possible(const struct matching *matching, const struct collective *collective)
{
    for (uint32_t index = 0; index < collective->count; index++) {
        const struct operation *member = &matching->operations[collective->members[index]];
        enum needed_members needed = matching_needed_members(matching, member);
        uint32_t latest =
            needed == NEEDS_ROOT ? collective->root : collective->members[collective->count - 1];
        if (needed != NEEDS_NONE &&
            matching_ends_before(matching, member, &matching->operations[latest]))
            return false;
    }
    return true;
}

/* Ranks do not count collectives while the profile is stopped, so that their numbers may be out of
 * step. One instance that shows it casts doubt on all those of its communicator. */
static void leave_out_doubted(struct matching *matching, const struct table *doubted)
{
    size_t kept = 0;
    for (size_t index = 0; index < matching->collective_count; index++) {
        struct collective collective = matching->collectives[index];
        bool is_doubted =
            table_probe(doubted, matching->operations[collective.members[0]].communicator)->key;
        set_partners(matching, &collective, is_doubted ? NO_OPERATION : (uint32_t)kept);
        if (!is_doubted)
            matching->collectives[kept++] = collective;
    }
    matching->collective_count = kept;
}

static void join(struct matching *matching, const struct keyed_operation *parts, size_t count)
{
    uint32_t *members = matching->parts->members;
    size_t capacity = 0;
    struct table doubted;
    table_init(&doubted);
    for (size_t first = 0, end = 0; first < count && !matching->trace->problem[0]; first = end) {
        for (; end < count && parts[end].key == parts[first].key; end++)
            members[end] = parts[end].operation;
        const struct operation *one = &matching->operations[members[first]];
        struct collective found = {members + first, (uint32_t)(end - first), .root = NO_OPERATION};
        bool is_sound = found.count == (uint32_t)one->tag && describe(matching, &found);
        if (is_sound && matching_make_room(matching->trace, (void *)&matching->collectives,
                                           &capacity, matching->collective_count, sizeof found)) {
            set_partners(matching, &found, (uint32_t)matching->collective_count);
            matching->collectives[matching->collective_count++] = found;
            is_sound = !matching->parts->was_stopped || is_possible(matching, &found);
        }
        if (!is_sound && matching->parts->was_stopped && !table_claim(&doubted, one->communicator))
            trace_fail_for_memory(matching->trace);
    }
    leave_out_doubted(matching, &doubted);
    table_release(&doubted);
}

bool matching_join_collectives(struct matching *matching)
{
    size_t count = 0;
    for (size_t index = 0; index < matching->operation_count; index++)
        count += matching->operations[index].kind == COLLECTIVE_OPERATION;
    struct keyed_operation *parts = calloc(count + 1, sizeof *parts);
    matching->parts->members = arena_array(&matching->parts->arena, count, sizeof(uint32_t));
    if (!parts || !matching->parts->members) {
        free(parts);
        return trace_fail_for_memory(matching->trace);
    }
    count = 0;
    for (uint32_t index = 0; index < matching->operation_count; index++) {
        const struct operation *part = &matching->operations[index];
        if (part->kind == COLLECTIVE_OPERATION && part->communicator)
            parts[count++] = (struct keyed_operation){
                hash_add(hash_add(0, part->communicator), part->instance), part->start_ns, index};
    }
    matching_sort(parts, count);
    join(matching, parts, count);
    free(parts);
    return !matching->trace->problem[0];
}
