#include "report/base/catalogue.h"

#include "common/base/hash.h"

#include <stdlib.h>
#include <string.h>

struct catalogue catalogue_open(size_t key_bytes, size_t item_bytes, struct arena *arena)
{
    struct catalogue catalogue = {.key_bytes = key_bytes, .item_bytes = item_bytes, .arena = arena};
    table_init(&catalogue.table);
    return catalogue;
}

static void *add(struct catalogue *catalogue, const void *example)
{
    void **items =
        arena_extend(catalogue->arena, catalogue->items, catalogue->count, sizeof *items);
    void *item = arena_array(catalogue->arena, 1, catalogue->item_bytes);
    if (!items || !item)
        return NULL;
    catalogue->items = items;
    items[catalogue->count++] = memcpy(item, example, catalogue->item_bytes);
    return item;
}

void *catalogue_item(struct catalogue *catalogue, const void *example)
{
    /* The table's keys are never 0. Keys with equal hashes take the following odd numbers. */
    for (uint64_t hash = hash_words(example, catalogue->key_bytes) | 1;; hash += 2) {
        struct table_entry *entry = table_claim(&catalogue->table, hash);
        if (!entry) {
            catalogue->arena->out_of_memory = true;
            return NULL;
        }
        if (!entry->value)
            return entry->value = add(catalogue, example);
        if (memcmp(entry->value, example, catalogue->key_bytes) == 0)
            return entry->value;
    }
}

static int order_items(const void *left, const void *right, void *context)
{
    int (*const *order)(const void *, const void *) = context;
    return (*order)(*(void *const *)left, *(void *const *)right);
}

void catalogue_close(struct catalogue *catalogue, int (*order)(const void *, const void *))
{
    table_release(&catalogue->table);
    if (order && catalogue->count)
        qsort_r(catalogue->items, catalogue->count, sizeof *catalogue->items, order_items, &order);
}
