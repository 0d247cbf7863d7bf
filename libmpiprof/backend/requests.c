#include "libmpiprof/backend/requests.h"

#include "common/base/memory.h"

#include <errno.h>
#include <sched.h>

struct request_table request_table;
atomic_long large_transfers_pending;

/* At loading, since an erroneous call may look for a request before MPI has started. */
__attribute__((constructor)) static void make_tables(void)
{
    for (int index = 0; index < REQUEST_SHARDS; index++)
        table_init(&request_table.shards[index].entries);
}

void requests_expect_overlap(void)
{
    request_table.is_shared = true;
}

static struct request_shard *lock(struct request_shard *shard)
{
    while (request_table.is_shared &&
           atomic_exchange_explicit(&shard->locked, true, memory_order_acquire))
        sched_yield();
    return shard;
}

static void unlock(struct request_shard *shard)
{
    atomic_store_explicit(&shard->locked, false, memory_order_release);
}

/* By the hash's top bits, as the table uses its bottom ones. */
static struct request_shard *shard_of(uint64_t key)
{
    return &request_table.shards[table_hash(key) / (UINT32_MAX / REQUEST_SHARDS + 1)];
}

static void put_in_cache(uint64_t key, struct request_entry *newest)
{
    atomic_store_explicit(request_cache_slot(key), newest, memory_order_release);
}

struct request_entry *requests_search(uint64_t key, uint64_t epoch)
{
    struct request_shard *shard = lock(shard_of(key));
    struct request_entry *entry = table_find(&shard->entries, key);
    if (entry)
        put_in_cache(key, entry);
    while (entry && entry->epoch > epoch)
        entry = entry->older;
    if (entry && !request_entry_holds(entry, key))
        entry = NULL;
    unlock(shard);
    return entry;
}

static void make_spare(struct request_shard *shard, struct request_entry *entry)
{
    atomic_store_explicit(&entry->tag, 0, memory_order_relaxed);
    entry->older = shard->spares;
    shard->spares = entry;
}

/* Only a handle's newest entry is ever used again. */
static void drop_older_unused(struct request_shard *shard, uint64_t key,
                              struct request_entry *newest)
{
    for (struct request_entry **link = &newest->older, *entry; (entry = *link) != NULL;) {
        if (request_entry_holds(entry, key)) {
            link = &entry->older;
        } else {
            *link = entry->older;
            make_spare(shard, entry);
        }
    }
}

static bool drop_if_unused(struct request_shard *shard, struct table_entry *slot)
{
    struct request_entry *newest = slot->value;
    uint64_t unused = request_tag(slot->key, ENTRY_UNUSED);
    drop_older_unused(shard, slot->key, newest);
    if (newest->older || !atomic_compare_exchange_strong(&newest->tag, &unused, 0))
        return false;
    make_spare(shard, newest);
    table_vacate(&shard->entries, slot);
    return true;
}

/* Grows the table too unless that frees much of it, so that sweeps are rare. */
COLD static void drop_unused_handles(struct request_shard *shard)
{
    struct table *entries = &shard->entries;
    for (size_t index = 0; index <= entries->mask; index++)
        while (entries->entries[index].key && drop_if_unused(shard, &entries->entries[index]))
            continue;
    if (entries->count > entries->mask / 4)
        table_grow(entries);
}

static bool has_spare(struct request_shard *shard)
{
    if (!shard->spares) {
        int program_errno = errno;
        shard->spares = memory_own_lines(sizeof *shard->spares);
        errno = program_errno;
    }
    return shard->spares != NULL;
}

static struct request_entry *add_newest(struct request_shard *shard, uint64_t key)
{
    if (table_is_full(&shard->entries))
        drop_unused_handles(shard);
    struct table_entry *slot = has_spare(shard) ? table_claim(&shard->entries, key) : NULL;
    if (!slot)
        return NULL;
    struct request_entry *entry = shard->spares;
    shard->spares = entry->older;
    entry->older = slot->value;
    slot->value = entry;
    /* It never goes back, so a thread that had the entry from the cache cannot be misled. */
    entry->epoch = entry->older ? ++request_table.epoch : requests_epoch();
    drop_older_unused(shard, key, entry);
    return entry;
}

/* An entry in use, whose request is inactive. NULL when out of memory. */
struct request_entry *requests_make_entry(uint64_t key)
{
    struct request_shard *shard = lock(shard_of(key));
    struct request_entry *entry = table_find(&shard->entries, key);
    /* If only one thread calls MPI, a request that still has the handle has ended unseen. */
    if (!entry || (request_table.is_shared && request_entry_holds(entry, key)))
        entry = add_newest(shard, key);
    if (entry) {
        pending_set_active(&entry->pending, false);
        atomic_store_explicit(&entry->tag, request_tag(key, ENTRY_IN_USE), memory_order_release);
        put_in_cache(key, entry);
    }
    unlock(shard);
    if (!entry)
        source_note_lack_of_memory();
    return entry;
}

static bool holds_active(const struct table *entries)
{
    for (size_t index = 0; index <= entries->mask; index++)
        for (const struct request_entry *entry = entries->entries[index].value; entry;
             entry = entry->older)
            if (__atomic_load_n(&entry->pending.active, __ATOMIC_RELAXED))
                return true;
    return false;
}

bool requests_any_active(void)
{
    bool found = false;
    for (int index = 0; index < REQUEST_SHARDS && !found; index++) {
        struct request_shard *shard = lock(&request_table.shards[index]);
        found = holds_active(&shard->entries);
        unlock(shard);
    }
    return found;
}

bool requests_peek(uint64_t key, uint64_t epoch, struct pending *was)
{
    const struct request_entry *entry = requests_find_at(key, epoch);
    if (entry)
        *was = entry->pending;
    return entry != NULL;
}

bool requests_start(uint64_t key, uint64_t site_key, struct pending *was)
{
    struct request_entry *entry = requests_find(key);
    if (entry) {
        *was = entry->pending;
        entry->pending.site_key = site_key;
        pending_set_active(&entry->pending, true);
    }
    return entry != NULL;
}

bool requests_end(uint64_t key, uint64_t epoch, bool freed, struct pending *was)
{
    struct request_entry *entry = requests_find_at(key, epoch);
    if (entry) {
        *was = entry->pending;
        request_entry_end(entry, key, freed);
    }
    return entry != NULL;
}

void requests_set_traced(uint64_t key, const struct traced_request *traced)
{
    struct request_entry *entry = requests_find(key);
    if (entry)
        entry->traced = *traced;
}

void requests_move(MPI_Request old, uint64_t epoch, MPI_Request now)
{
    struct request_entry *entry = requests_find_at(HANDLE_KEY(old), epoch);
    if (!entry)
        return;
    struct pending pending = entry->pending;
    struct traced_request traced = entry->traced;
    request_entry_end(entry, HANDLE_KEY(old), true);
    if (request_is_followed(now)) {
        requests_add(HANDLE_KEY(now), &pending);
        requests_set_traced(HANDLE_KEY(now), &traced);
    }
}
