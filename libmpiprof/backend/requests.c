#include "libmpiprof/backend/requests.h"

#include <errno.h>
#include <stdlib.h>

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
    if (request_table.is_shared)
        return;
    /* Until now, all were in the first shard. */
    struct table unshared = request_table.shards[0].entries;
    table_init(&request_table.shards[0].entries);
    request_table.is_shared = true;
    for (size_t index = 0; index <= unshared.mask; index++) {
        struct request_entry *entry = unshared.entries[index].value;
        if (!entry)
            continue;
        requests_add(unshared.entries[index].key, &entry->pending);
        requests_set_traced(unshared.entries[index].key, &entry->traced);
        pending_set_active(&entry->pending, false);
        free(entry);
    }
    table_release(&unshared);
}

static bool add_spare(struct request_shard *shard)
{
    int program_errno = errno;
    struct request_entry *entry = calloc(1, sizeof *entry);
    if (entry)
        request_shard_recycle(shard, entry);
    errno = program_errno;
    return entry != NULL;
}

/* Grows the table too unless that frees much of it, so that sweeps are rare. */
static void drop_unused_keys(struct table *entries)
{
    for (size_t index = 0; index <= entries->mask; index++)
        while (entries->entries[index].key && !entries->entries[index].value)
            table_vacate(entries, &entries->entries[index]);
    if (entries->count > entries->mask / 4)
        table_grow(entries);
}

/* The key's slot, and a spare entry. NULL when out of memory. */
struct table_entry *request_shard_make_room(struct request_shard *shard, uint64_t key)
{
    if (table_is_full(&shard->entries))
        drop_unused_keys(&shard->entries);
    return shard->spares || add_spare(shard) ? table_claim(&shard->entries, key) : NULL;
}

/* For a handle that is in the table already. If only one thread calls MPI, the older request must
 * have ended unseen. */
COLD void request_shard_supersede(struct request_shard *shard, struct request_entry *entry)
{
    struct request_entry *older = entry->older;
    if (request_table.is_shared) {
        entry->epoch = ++request_table.epoch;
    } else {
        pending_set_active(&older->pending, false);
        request_shard_recycle(shard, older);
        entry->older = NULL;
    }
}

static bool holds_active(const struct table *entries)
{
    for (size_t index = 0; index <= entries->mask; index++)
        for (const struct request_entry *entry = entries->entries[index].value; entry;
             entry = entry->older)
            if (entry->pending.active)
                return true;
    return false;
}

bool requests_any_active(void)
{
    bool found = false;
    for (int index = 0; index < REQUEST_SHARDS && !found; index++) {
        struct request_shard *shard = &request_table.shards[index];
        while (atomic_exchange_explicit(&shard->locked, true, memory_order_acquire))
            sched_yield();
        found = holds_active(&shard->entries);
        request_shard_unlock(shard);
    }
    return found;
}

bool requests_peek(uint64_t key, uint64_t epoch, struct pending *was)
{
    struct request_shard *shard = request_shard_lock(key);
    struct request_entry *newer;
    struct request_entry *entry = request_at(table_probe(&shard->entries, key), epoch, &newer);
    if (entry)
        *was = entry->pending;
    request_shard_unlock(shard);
    return entry != NULL;
}

bool requests_start(uint64_t key, uint64_t site_key, struct pending *was)
{
    struct request_shard *shard = request_shard_lock(key);
    struct request_entry *entry = table_find(&shard->entries, key);
    if (entry) {
        *was = entry->pending;
        entry->pending.site_key = site_key;
        pending_set_active(&entry->pending, true);
    }
    request_shard_unlock(shard);
    return entry != NULL;
}

void requests_set_traced(uint64_t key, const struct traced_request *traced)
{
    struct request_shard *shard = request_shard_lock(key);
    struct request_entry *entry = table_find(&shard->entries, key);
    if (entry)
        entry->traced = *traced;
    request_shard_unlock(shard);
}

static struct traced_request traced_at(uint64_t key, uint64_t epoch)
{
    struct request_shard *shard = request_shard_lock(key);
    struct request_entry *newer;
    struct request_entry *entry = request_at(table_probe(&shard->entries, key), epoch, &newer);
    struct traced_request traced = entry ? entry->traced : (struct traced_request){0};
    request_shard_unlock(shard);
    return traced;
}

void requests_move(MPI_Request old, uint64_t epoch, MPI_Request now)
{
    struct pending was = {.active = false};
    struct traced_request traced = traced_at(HANDLE_KEY(old), epoch);
    if (requests_end(HANDLE_KEY(old), epoch, true, &was) && now != MPI_REQUEST_NULL &&
        !abi_request_is_shared(now)) {
        requests_add(HANDLE_KEY(now), &was);
        requests_set_traced(HANDLE_KEY(now), &traced);
    }
}
