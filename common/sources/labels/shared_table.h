/* A table from non-zero keys to pointers, which threads share with no lock. It has a fixed size,
 * and keeps each key for good. A zeroed one is empty. */
#ifndef MPIPROF_SOURCES_LABELS_SHARED_TABLE_H
#define MPIPROF_SOURCES_LABELS_SHARED_TABLE_H

#include "common/base/table.h"

#include <stdatomic.h>

enum { SHARED_TABLE_MOST_KEYS = 4096, SHARED_TABLE_ENTRIES = 2 * SHARED_TABLE_MOST_KEYS };

struct shared_table {
    _Atomic uint32_t count;
    struct shared_entry {
        _Atomic uint64_t key;
        void *_Atomic value;
    } entries[SHARED_TABLE_ENTRIES];
};

/* NULL if the key is absent. */
ALWAYS_INLINE void *shared_table_find(struct shared_table *table, uint64_t key)
{
    for (uint32_t index = table_hash(key);; index++) {
        struct shared_entry *entry = &table->entries[index % SHARED_TABLE_ENTRIES];
        uint64_t found = entry->key;
        if (LIKELY(found == key))
            return entry->value;
        if (!found)
            return NULL;
    }
}

/* The key's entry, added with a NULL value if it is absent. NULL if the table is full. */
static inline struct shared_entry *shared_table_claim(struct shared_table *table, uint64_t key)
{
    for (uint32_t index = table_hash(key);; index++) {
        struct shared_entry *entry = &table->entries[index % SHARED_TABLE_ENTRIES];
        uint64_t found = entry->key;
        if (!found && table->count >= SHARED_TABLE_MOST_KEYS)
            return NULL;
        if (!found && atomic_compare_exchange_strong(&entry->key, &found, key)) {
            table->count++;
            return entry;
        }
        if (found == key)
            return entry;
    }
}

#endif
