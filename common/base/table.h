/* A hash table from non-zero 64-bit keys to pointers, with a look-up that inlines into the hot
 * path. It takes no lock. */
#ifndef MPIPROF_BASE_TABLE_H
#define MPIPROF_BASE_TABLE_H

#include "common/base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

struct table_entry {
    uint64_t key; /* 0 in a free entry */
    void *value;
};

struct table {
    struct table_entry *entries;
    uint32_t mask;
    uint32_t count;
};

/* Makes an empty table, without allocating. */
void table_init(struct table *table) CORE_SYMBOL(table_init);

/* Empties the table. The values are the caller's. */
void table_release(struct table *table) CORE_SYMBOL(table_release);

/* Doubles the room. False when out of memory. Keeps errno. */
bool table_grow(struct table *table) CORE_SYMBOL(table_grow);

/* For a table whose caller allocates: the same keys, in zeroed entries whose number is a power of
 * two. While it is not full, nothing else allocates. */
struct table table_copy_into(const struct table *table, struct table_entry *entries,
                             size_t capacity) CORE_SYMBOL(table_copy_into);

/* Frees an entry that is in use. Other entries may move. */
void table_vacate(struct table *table, struct table_entry *entry) CORE_SYMBOL(table_vacate);

/* 2^64 over the golden ratio. */
#define GOLDEN_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

ALWAYS_INLINE uint32_t table_hash(uint64_t key)
{
    /* Only a product's top bits depend on all of the key, so they go to the bottom. */
    return (uint32_t)__builtin_bswap64(key * GOLDEN_MULTIPLIER);
}

/* The entry that holds the key, or the free one where it would go. */
ALWAYS_INLINE struct table_entry *table_probe(const struct table *table, uint64_t key)
{
    uint32_t index = table_hash(key);
    struct table_entry *entry = &table->entries[index & table->mask];
    if (LIKELY(entry->key == key))
        return entry;
    while (entry->key != key && entry->key != 0)
        entry = &table->entries[++index & table->mask];
    return entry;
}

/* NULL if the key is absent. */
ALWAYS_INLINE void *table_find(const struct table *table, uint64_t key)
{
    return table_probe(table, key)->value;
}

ALWAYS_INLINE bool table_is_full(const struct table *table)
{
    return table->count >= table->mask / 2;
}

/* The key's entry, added with a NULL value if it is absent. NULL when out of memory. */
ALWAYS_INLINE struct table_entry *table_claim(struct table *table, uint64_t key)
{
    if (UNLIKELY(table_is_full(table)) && !table_grow(table))
        return NULL;
    struct table_entry *entry = table_probe(table, key);
    table->count += entry->key != key;
    entry->key = key;
    return entry;
}

#endif
