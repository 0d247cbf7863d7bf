#include "common/base/table.h"

#include <errno.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 64 };

/* Every empty table probes this entry, so a look-up needs no test for NULL. Never written. */
static struct table_entry no_entries;

void table_init(struct table *table)
{
    *table = (struct table){.entries = &no_entries};
}

void table_release(struct table *table)
{
    if (table->entries != &no_entries)
        free(table->entries);
    table_init(table);
}

struct table table_copy_into(const struct table *table, struct table_entry *entries,
                             size_t capacity)
{
    struct table copy = {entries, (uint32_t)(capacity - 1), table->count};
    for (size_t index = 0; index <= table->mask; index++)
        if (table->entries[index].key)
            *table_probe(&copy, table->entries[index].key) = table->entries[index];
    return copy;
}

bool table_grow(struct table *table)
{
    if (table->mask > UINT32_MAX / 2)
        return false;
    int program_errno = errno;
    size_t capacity = max_u64(FIRST_CAPACITY, 2 * ((size_t)table->mask + 1));
    struct table_entry *entries = calloc(capacity, sizeof *entries);
    if (entries) {
        struct table grown = table_copy_into(table, entries, capacity);
        table_release(table);
        *table = grown;
    }
    errno = program_errno;
    return entries != NULL;
}

void table_vacate(struct table *table, struct table_entry *entry)
{
    /* Later entries of the run move back, so that no probe stops at the hole too early. */
    uint32_t mask = table->mask;
    uint32_t hole = (uint32_t)(entry - table->entries);
    for (uint32_t next = (hole + 1) & mask; table->entries[next].key; next = (next + 1) & mask) {
        uint32_t displacement = (next - table_hash(table->entries[next].key)) & mask;
        if (displacement >= ((next - hole) & mask)) {
            table->entries[hole] = table->entries[next];
            hole = next;
        }
    }
    table->entries[hole] = (struct table_entry){0};
    table->count--;
}
