/* The requests that the program holds, from the call that makes one to the call that ends it.
 * Any thread may end a request. Each operation takes constant time.
 *
 * Adding and ending are inline so that a request goes between registers and its entry directly.
 * Passed through memory, its fields are stored narrow and loaded wide, which stalls the processor
 * for about as long as a clock read. */
#ifndef MPIPROF_BACKEND_REQUESTS_H
#define MPIPROF_BACKEND_REQUESTS_H

#include "common/core/source.h"
#include "libmpiprof/backend/transfer.h"

#include <sched.h>

enum { REQUEST_SHARDS = 64 };

struct pending {
    struct transfer transfer;
    uint64_t site_key; /* of the call that posted or last started it */
    bool persistent;
    bool active;
    uint64_t partner;
};

struct request_entry {
    struct pending pending;
    uint64_t epoch;              /* from which it has its handle */
    struct request_entry *older; /* with the same handle; in the list of spares, the next */
    struct traced_request traced;
};

struct request_shard {
    alignas(CACHE_LINE_BYTES) atomic_bool locked;
    struct table entries; /* MPI reuses handles, so a key stays for a while, with no value */
    struct request_entry *spares;
};

/* MPI frees a handle inside the call that ends it, and another thread may be given the same handle
 * before that call returns to us. So a wrapper notes the epoch before its call, and afterwards
 * sees only the request that had the handle then. */
struct request_table {
    _Atomic uint64_t epoch;
    bool is_shared;
    struct request_shard shards[REQUEST_SHARDS];
};
extern struct request_table request_table __attribute__((visibility("hidden")));

/* How many active requests are large. Any poll may move their data, so polls are timed meanwhile.
 */
extern atomic_long large_transfers_pending __attribute__((visibility("hidden")));

/* No lock is taken until this is called. At its first call, no other thread may be in MPI. */
void requests_expect_overlap(void);

/* Takes as long as there are requests. */
bool requests_any_active(void);

/* Each of these copies the request as it was into *was, or returns false if there is none. */
bool requests_peek(uint64_t key, uint64_t epoch, struct pending *was);
bool requests_start(uint64_t key, uint64_t site_key, struct pending *was);

/* Does nothing if there is no such request. */
void requests_set_traced(uint64_t key, const struct traced_request *traced);

/* For a call that has handed back another handle for the request that had `old` at `epoch`. */
COLD void requests_move(MPI_Request old, uint64_t epoch, MPI_Request now);

/* For the inline functions below. */
COLD struct table_entry *request_shard_make_room(struct request_shard *shard, uint64_t key);
COLD void request_shard_supersede(struct request_shard *shard, struct request_entry *entry);

ALWAYS_INLINE uint64_t requests_epoch(void)
{
    return atomic_load_explicit(&request_table.epoch, memory_order_acquire);
}

ALWAYS_INLINE void requests_copy_handles(MPI_Request *to, const MPI_Request *from, int count)
{
    /* Through volatile, or the compiler makes this short loop a slow string instruction. */
    for (int index = 0; index < count; index++)
        to[index] = ((const volatile MPI_Request *)from)[index];
}

ALWAYS_INLINE struct request_shard *request_shard_lock(uint64_t key)
{
    struct request_shard *shard = request_table.shards;
    if (UNLIKELY(request_table.is_shared)) {
        /* The hash's top bits, as the table uses its bottom ones. */
        shard += table_hash(key) / (UINT32_MAX / REQUEST_SHARDS + 1);
        while (UNLIKELY(atomic_exchange_explicit(&shard->locked, true, memory_order_acquire)))
            sched_yield();
    }
    return shard;
}

ALWAYS_INLINE void request_shard_unlock(struct request_shard *shard)
{
    atomic_store_explicit(&shard->locked, false, memory_order_release);
}

ALWAYS_INLINE void request_shard_recycle(struct request_shard *shard, struct request_entry *entry)
{
    entry->older = shard->spares;
    shard->spares = entry;
}

/* The newest entry of that epoch or earlier, and the one before it in the chain. */
ALWAYS_INLINE struct request_entry *request_at(const struct table_entry *slot, uint64_t epoch,
                                               struct request_entry **newer)
{
    struct request_entry *entry = slot->value;
    for (*newer = NULL; entry && UNLIKELY(entry->epoch > epoch); entry = entry->older)
        *newer = entry;
    return entry;
}

ALWAYS_INLINE void pending_set_active(struct pending *pending, bool active)
{
    const uint64_t *bytes = pending->transfer.bytes;
    if (UNLIKELY(bytes[SENT] + bytes[RECEIVED] >= LARGE_TRANSFER_BYTES))
        atomic_fetch_add_explicit(&large_transfers_pending, active - pending->active,
                                  memory_order_relaxed);
    pending->active = active;
}

/* See rule_generalized(). */
static inline bool pending_is_generalized(const struct pending *pending)
{
    const struct transfer *transfer = &pending->transfer;
    return !transfer->traffic_key && !transfer->sized &&
           transfer->bytes[SENT] == LARGE_TRANSFER_BYTES;
}

ALWAYS_INLINE void pending_copy(struct pending *to, const struct pending *from)
{
    to->transfer.traffic_key = from->transfer.traffic_key;
    to->transfer.bytes[SENT] = from->transfer.bytes[SENT];
    to->transfer.bytes[RECEIVED] = from->transfer.bytes[RECEIVED];
    to->transfer.world_peer = from->transfer.world_peer;
    to->transfer.role = from->transfer.role;
    to->transfer.sized = from->transfer.sized;
    to->transfer.awaited = from->transfer.awaited;
    to->transfer.is_collective_io = from->transfer.is_collective_io;
    to->site_key = from->site_key;
    to->persistent = from->persistent;
    to->active = from->active;
    to->partner = from->partner;
}

ALWAYS_INLINE void requests_add(uint64_t key, const struct pending *pending)
{
    struct request_shard *shard = request_shard_lock(key);
    struct table_entry *slot = table_probe(&shard->entries, key);
    if (UNLIKELY(!slot->key || !shard->spares))
        slot = request_shard_make_room(shard, key);
    if (LIKELY(slot)) {
        struct request_entry *entry = shard->spares;
        shard->spares = entry->older;
        pending_copy(&entry->pending, pending);
        entry->pending.active = false;
        pending_set_active(&entry->pending, pending->active);
        entry->epoch = 0;
        entry->older = slot->value;
        slot->value = entry;
        if (UNLIKELY(entry->older))
            request_shard_supersede(shard, entry);
    }
    request_shard_unlock(shard);
    if (UNLIKELY(!slot))
        source_note_lack_of_memory();
}

/* Makes a request inactive, and with `freed` forgets it. Otherwise as requests_peek(). */
ALWAYS_INLINE bool requests_end(uint64_t key, uint64_t epoch, bool freed, struct pending *was)
{
    struct request_shard *shard = request_shard_lock(key);
    struct table_entry *slot = table_probe(&shard->entries, key);
    struct request_entry *newer, *entry = request_at(slot, epoch, &newer);
    if (entry) {
        pending_copy(was, &entry->pending);
        pending_set_active(&entry->pending, false);
    }
    if (entry && freed) {
        if (UNLIKELY(newer))
            newer->older = entry->older;
        else
            slot->value = entry->older;
        request_shard_recycle(shard, entry);
    }
    request_shard_unlock(shard);
    return entry != NULL;
}

#endif
