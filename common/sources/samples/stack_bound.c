#include "common/sources/samples/stack_bound.h"

#include "common/profile/rows/job_rows.h"
#include "common/sources/samples/stacks.h"

#include <stdlib.h>

/* There is no floating point here, since the program may trap on it. */
#define HIGHEST_THRESHOLD (WIDE_MAX - 1)

struct node {
    struct stack_row row;
    struct node *caller;
    size_t callees_left;
    bool is_named; /* by a row */
    /* The most time that a row gives it, plus the weights of its callees. 0 if nothing needs it. */
    wide_int weight;
    uint64_t module_hash;

    /* For the threshold that was last applied. */
    const struct node *kept_caller; /* the nearest that is heavier than the threshold */
    uint64_t gap;                   /* that it hangs under; NO_STACK if it is whole */
    uint64_t id;
};

/* A row that names a stack. */
struct use {
    int64_t *stack;
    struct node *node;
    uint64_t other_keys; /* their hash */
};

struct forest {
    struct node *nodes;
    size_t node_count;
    struct node **order; /* callees before callers */
    struct use *uses;
    size_t use_count;
    uint32_t *seen; /* a set of hashes */
    size_t seen_mask;
};

struct size {
    size_t stacks, rows;
};

static bool link_callers(struct forest *forest, const struct profile *profile, struct table *by_id)
{
    struct node *node = forest->nodes, *end = node + forest->node_count;
    FOR_EACH_ROW (stack_row, stack, profile, ROWS_STACKS) {
        struct table_entry *entry =
            stack->stack ? table_claim(by_id, (uint64_t)stack->stack) : NULL;
        if (!entry)
            return false;
        node->row = *stack;
        node->module_hash = stack->module ? hash_bytes(stack->module, strlen(stack->module)) : 0;
        entry->value = node++;
    }
    for (node = forest->nodes; node < end; node++) {
        if (node->row.caller == UNKNOWN)
            continue;
        node->caller = table_find(by_id, (uint64_t)node->row.caller);
        if (!node->caller)
            return false;
        node->caller->callees_left++;
    }
    return true;
}

/* False if a stack is among its own callers. */
static bool order_nodes(struct forest *forest)
{
    size_t count = 0;
    for (size_t index = 0; index < forest->node_count; index++)
        if (forest->nodes[index].callees_left == 0)
            forest->order[count++] = &forest->nodes[index];
    for (size_t index = 0; index < count; index++) {
        const struct node *node = forest->order[index];
        if (!node->caller)
            continue;
        node->caller->weight = numbers_sum(node->caller->weight, node->weight);
        if (--node->caller->callees_left == 0)
            forest->order[count++] = node->caller;
    }
    return count == forest->node_count;
}

/* What matters to one rank of many must be kept, so rows are not added up. One with no time, such
 * as that of where a thread was last, keeps its stack whole. */
static wide_int weight_of(const struct schema *schema, const void *row, int64_t folded_ranks)
{
    wide_int ns = 0, ranks = 1;
    bool has_time = false;
    FOR_EACH_COLUMN (column, schema)
        if (column->rule == MERGE_SUM && column->unit == UNIT_NS) {
            has_time = true;
            ns = numbers_sum(ns, column_is_known(column, row) ? column_value(column, row) : 0);
        } else if (column->role == ROLE_RANK && *column_number(column, row) == OTHER_RANKS) {
            ranks = folded_ranks;
        }
    return has_time ? numbers_sum(ns / ranks, 1) : WIDE_MAX;
}

static bool gather_uses(struct forest *forest, struct profile *profile, enum row_kind kind,
                        const struct table *by_id)
{
    const struct schema *schema = profile->schemas[kind];
    const struct column *stack = column_with_role(schema, ROLE_STACK);
    const struct rank_row *others =
        profile_find(profile, ROWS_RANKS, &(struct rank_row){.rank = OTHER_RANKS});
    int64_t folded_ranks = others && others->folded > 0 ? others->folded : 1;
    for (size_t index = 0; stack && index < profile->sets[kind].count; index++) {
        const void *row = profile_row(profile, kind, index);
        if (!column_is_known(stack, row))
            continue;
        struct use use = {column_number(stack, row), .other_keys = (uint64_t)kind};
        use.node = table_find(by_id, (uint64_t)*use.stack);
        if (!use.node)
            return false;
        /* Equal texts have equal pointers. */
        FOR_EACH_COLUMN (column, schema)
            if (column->rule == MERGE_KEY && column != stack)
                use.other_keys =
                    hash_add(use.other_keys, column->type == COLUMN_TEXT
                                                 ? (uintptr_t)*column_text(column, row)
                                                 : (uint64_t)*column_number(column, row));
        wide_int weight = weight_of(schema, row, folded_ranks);
        use.node->weight = weight > use.node->weight ? weight : use.node->weight;
        use.node->is_named = true;
        forest->uses[forest->use_count++] = use;
    }
    return true;
}

static bool forest_open(struct forest *forest, struct profile *profile)
{
    size_t stacks = profile->sets[ROWS_STACKS].count, rows = 1, room = 1;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (column_with_role(profile->schemas[kind], ROLE_STACK))
            rows += profile->sets[kind].count;
    /* A stack may give way to two. */
    while (room < 2 * max_u64(rows, 2 * stacks))
        room *= 2;
    *forest = (struct forest){.nodes = calloc(stacks, sizeof *forest->nodes),
                              .node_count = stacks,
                              .order = calloc(stacks, sizeof(struct node *)),
                              .uses = calloc(rows, sizeof *forest->uses),
                              .seen = malloc(room * sizeof *forest->seen),
                              .seen_mask = room - 1};
    struct table by_id;
    table_init(&by_id);
    bool is_sound = forest->nodes && forest->order && forest->uses && forest->seen &&
                    link_callers(forest, profile, &by_id);
    for (int kind = 0; is_sound && kind < ROW_KIND_COUNT; kind++)
        is_sound = gather_uses(forest, profile, kind, &by_id);
    table_release(&by_id);
    return is_sound && order_nodes(forest);
}

static void forest_release(struct forest *forest)
{
    free(forest->nodes);
    free((void *)forest->order);
    free(forest->uses);
    free(forest->seen);
}

/* A light stack of a heavy caller stays whole, as nothing would be saved. */
static void apply(const struct forest *forest, wide_int threshold)
{
    for (size_t index = forest->node_count; index-- > 0;) {
        struct node *node = forest->order[index];
        const struct node *caller = node->caller;
        bool is_whole = !caller || caller->weight > threshold;
        const struct node *kept = node->kept_caller = is_whole ? caller : caller->kept_caller;
        node->gap = NO_STACK;
        node->id = (uint64_t)node->row.stack;
        if (is_whole)
            continue;
        node->gap =
            kept && !kept->row.module ? kept->id : stack_id(kept ? kept->id : NO_STACK, 0, 0);
        node->id = stack_id(node->gap, node->module_hash,
                            node->row.module ? (uint64_t)node->row.offset : 0);
    }
}

static bool is_needed(const struct node *node, wide_int threshold)
{
    return node->is_named || node->weight > threshold;
}

/* Two hashes may be taken for one, which only makes the bound a little looser. */
static bool is_new(const struct forest *forest, uint64_t key)
{
    uint64_t hash = hash_add(0, key);
    uint32_t mark = (uint32_t)(hash >> 32) | 1;
    size_t at = hash & forest->seen_mask;
    while (forest->seen[at] && forest->seen[at] != mark)
        at = (at + 1) & forest->seen_mask;
    bool was_absent = !forest->seen[at];
    forest->seen[at] = mark;
    return was_absent;
}

static struct size size_at(const struct forest *forest, wide_int threshold)
{
    apply(forest, threshold);
    struct size size = {0};
    memset(forest->seen, 0, (forest->seen_mask + 1) * sizeof *forest->seen);
    for (const struct node *node = forest->nodes; node < forest->nodes + forest->node_count; node++)
        if (is_needed(node, threshold))
            size.stacks += is_new(forest, node->id) + (node->gap && is_new(forest, node->gap));
    memset(forest->seen, 0, (forest->seen_mask + 1) * sizeof *forest->seen);
    for (const struct use *use = forest->uses; use < forest->uses + forest->use_count; use++)
        size.rows += is_new(forest, use->other_keys ^ use->node->id);
    return size;
}

static bool fits(struct size size, struct size least)
{
    return size.stacks <= least.stacks + MOST_EXTRA_STACKS &&
           size.rows <= least.rows + MOST_EXTRA_STACK_ROWS;
}

/* The least power of two that is enough, or 0. */
static wide_int choose_threshold(const struct forest *forest)
{
    enum { HIGHEST_POWER = 126 };
    if (fits((struct size){forest->node_count, forest->use_count}, (struct size){0}))
        return 0;
    struct size least = size_at(forest, HIGHEST_THRESHOLD);
    if (fits(size_at(forest, 0), least))
        return 0;
    int low = 0, high = HIGHEST_POWER;
    while (low < high) {
        int middle = (low + high) / 2;
        if (fits(size_at(forest, (wide_int)1 << middle), least))
            high = middle;
        else
            low = middle + 1;
    }
    return high == HIGHEST_POWER ? HIGHEST_THRESHOLD : (wide_int)1 << high;
}

static void add_stacks(const struct node *node, struct profile *profile)
{
    struct stack_row row = node->row;
    const struct node *kept = node->kept_caller;
    if (node->gap && !(kept && kept->id == node->gap))
        profile_add(profile, ROWS_STACKS,
                    &(struct stack_row){(int64_t)node->gap, kept ? (int64_t)kept->id : UNKNOWN,
                                        NULL, UNKNOWN});
    row.stack = (int64_t)node->id;
    row.caller = node->gap ? (int64_t)node->gap : row.caller;
    profile_add(profile, ROWS_STACKS, &row);
}

static void rewrite(const struct forest *forest, wide_int threshold, struct profile *profile)
{
    apply(forest, threshold);
    profile->sets[ROWS_STACKS].count = 0;
    for (const struct node *node = forest->nodes; node < forest->nodes + forest->node_count; node++)
        if (is_needed(node, threshold))
            add_stacks(node, profile);
    if (threshold == 0)
        return;
    for (const struct use *use = forest->uses; use < forest->uses + forest->use_count; use++)
        *use->stack = (int64_t)use->node->id;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (kind == ROWS_STACKS || column_with_role(profile->schemas[kind], ROLE_STACK))
            row_set_normalize(&profile->sets[kind], profile->schemas[kind]);
}

void stacks_bound(struct profile *profile)
{
    if (profile->sets[ROWS_STACKS].count == 0)
        return;
    struct forest forest;
    if (forest_open(&forest, profile))
        rewrite(&forest, choose_threshold(&forest), profile);
    forest_release(&forest);
}
