#include "common/sources/timeline/top_list.h"

#include "common/base/hash.h"

void top_list_empty(struct top_list *list)
{
    list->count = list->least_ticks = 0;
    memset(list->rest, 0, sizeof list->rest);
}

/* The list's count if there is none. */
static size_t find(const struct top_list *list, uint64_t key, int ignored_bits)
{
    size_t index = 0;
    while (index < list->count && (list->keys[index] ^ key) >> ignored_bits)
        index++;
    return index;
}

static size_t find_cheapest(struct top_list *list)
{
    size_t cheapest = 0;
    for (size_t index = 1; index < list->count; index++)
        if (list->figures[index].values[0] < list->figures[cheapest].values[0])
            cheapest = index;
    list->least_ticks = list->figures[cheapest].values[0];
    return cheapest;
}

/* Of the same threads. The list's count if it has so few that even this one matters. */
static size_t find_cheapest_stack(const struct top_list *list, uint64_t key)
{
    enum { LEAST_STACKS = 16 };
    size_t cheapest = list->count, stacks = 0;
    for (size_t index = 0; index < list->count; index++)
        if (!((list->keys[index] ^ key) >> KEY_THREAD_SHIFT) &&
            (!stacks++ || list->figures[index].values[0] < list->figures[cheapest].values[0]))
            cheapest = index;
    return stacks < LEAST_STACKS ? list->count : cheapest;
}

/* A hot function has many cheap stacks, and so has a line that calls a library. So those are joined
 * rather than lost, within one function if they can be. Either stands for both, by a chance that
 * goes with its time, and so each line still gets its time on average. */
static bool join_stack(struct top_list *list, uint64_t key, const struct item_figures *figures)
{
    size_t index = find(list, key, KEY_FUNCTION_SHIFT);
    if (index == list->count)
        index = find_cheapest_stack(list, key);
    if (index == list->count)
        return false;
    item_figures_add(&list->figures[index], figures);
    uint64_t ticks = list->figures[index].values[0];
    if (hash_add(key, ticks) % max_u64(ticks, 1) < figures->values[0])
        list->keys[index] = key;
    return true;
}

void top_list_add(struct top_list *list, uint64_t key, struct item_figures figures)
{
    size_t index = find(list, key, 0);
    if (index < list->count) {
        item_figures_add(&list->figures[index], &figures);
        return;
    }
    if (index < TOP_LIST_ITEMS) {
        list->keys[index] = key;
        list->figures[index] = figures;
        __atomic_store_n(&list->count, index + 1, __ATOMIC_RELEASE);
        return;
    }
    if (figures.values[0] > list->least_ticks)
        index = find_cheapest(list);
    if (figures.values[0] > list->least_ticks) {
        uint64_t cheapest_key = list->keys[index];
        struct item_figures cheapest = list->figures[index];
        list->keys[index] = key;
        list->figures[index] = figures;
        key = cheapest_key;
        figures = cheapest;
    }
    if (item_kind_of(key) != ITEM_SAMPLE || !join_stack(list, key, &figures))
        item_figures_add(&list->rest[item_kind_of(key)], &figures);
}

void top_list_add_all(struct top_list *list, const struct top_list *other)
{
    for (size_t index = 0; index < min_u64(other->count, TOP_LIST_ITEMS); index++)
        top_list_add(list, other->keys[index], other->figures[index]);
    for (int kind = 0; kind < ITEM_KIND_COUNT; kind++)
        item_figures_add(&list->rest[kind], &other->rest[kind]);
}
