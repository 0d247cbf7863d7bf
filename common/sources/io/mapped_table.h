/* Adds to a table without the allocator, which a signal handler may have interrupted. */
#ifndef MPIPROF_SOURCES_IO_MAPPED_TABLE_H
#define MPIPROF_SOURCES_IO_MAPPED_TABLE_H

#include "common/base/kernel_memory.h"
#include "common/base/memory.h"
#include "common/base/table.h"

/* The table starts from table_init(), and is never released. False when out of memory. */
static inline bool mapped_table_put(struct table *table, uint64_t key, void *value)
{
    enum { FIRST_CAPACITY = 256 };
    if (table_is_full(table)) {
        struct table old = *table;
        size_t capacity = max_u64(FIRST_CAPACITY, 2 * ((size_t)old.mask + 1));
        struct table_entry *entries = memory_map(capacity * sizeof *entries);
        if (!entries)
            return false;
        *table = table_copy_into(&old, entries, capacity);
        if (old.mask)
            kernel_munmap(old.entries, ((size_t)old.mask + 1) * sizeof *entries);
    }
    table_claim(table, key)->value = value;
    return true;
}

#endif
