/* The requests that the program holds, from the call that makes one to the call that ends it.
 * Any thread may end a request. Each operation takes constant time.
 *
 * MPI reuses handles, so an entry stays with its handle when the request has ended, and a cache
 * finds it again. MPI lets one thread at a time use a request, so that thread uses the entry with
 * no lock. Locks guard only the tables behind the cache.
 *
 * Adding and ending are inline so that a request goes between registers and its entry directly.
 * Passed through memory, its fields are stored narrow and loaded wide, which stalls the processor
 * for about as long as a clock read. */
#ifndef MPIPROF_BACKEND_REQUESTS_H
#define MPIPROF_BACKEND_REQUESTS_H

#include "common/core/source.h"
#include "libmpiprof/backend/transfer.h"

enum { REQUEST_SHARDS = 16, REQUEST_CACHE_BITS = 10 };

struct pending {
    struct transfer transfer;
    uint64_t site_key; /* of the call that posted or last started it */
    bool persistent;
    bool active;
    uint64_t partner;
};

/* Entries are never freed, only reused, so any thread may read the first two members at any time.
 */
struct request_entry {
    _Atomic uint64_t tag;   /* request_tag(), or 0 in a spare */
    _Atomic uint64_t epoch; /* from which it has its handle */
    struct pending pending;
    struct request_entry *older; /* with the same handle; in the list of spares, the next */
    struct traced_request traced;
};

struct request_shard {
    alignas(CACHE_LINE_BYTES) atomic_bool locked;
    struct table entries; /* the newest of each handle */
    struct request_entry *spares;
};

/* MPI frees a handle inside the call that ends it, and another thread may be given the same handle
 * before that call returns to us. So a wrapper notes the epoch before its call, and afterwards
 * sees only the request that had the handle then. */
struct request_table {
    struct request_entry *_Atomic cache[1 << REQUEST_CACHE_BITS]; /* of those that are newest */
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
bool requests_end(uint64_t key, uint64_t epoch, bool freed, struct pending *was);

/* Does nothing if there is no such request. */
void requests_set_traced(uint64_t key, const struct traced_request *traced);

/* For a call that has handed back another handle for the request that had `old` at `epoch`. */
COLD void requests_move(MPI_Request old, uint64_t epoch, MPI_Request now);

/* For the inline functions below. */
struct request_entry *requests_search(uint64_t key, uint64_t epoch);
struct request_entry *requests_make_entry(uint64_t key);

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

ALWAYS_INLINE bool request_is_followed(MPI_Request request)
{
    return request != MPI_REQUEST_NULL && !abi_request_is_shared(request);
}

enum { ENTRY_UNUSED, ENTRY_IN_USE };

ALWAYS_INLINE uint64_t request_tag(uint64_t key, int use)
{
    return 2 * key + (uint64_t)use;
}

ALWAYS_INLINE struct request_entry *_Atomic *request_cache_slot(uint64_t key)
{
    return &request_table.cache[cache_index(key, REQUEST_CACHE_BITS)];
}

ALWAYS_INLINE bool request_entry_holds(const struct request_entry *entry, uint64_t key)
{
    return entry->tag == request_tag(key, ENTRY_IN_USE);
}

/* The request that had this handle at that epoch, or NULL. */
ALWAYS_INLINE struct request_entry *requests_find_at(uint64_t key, uint64_t epoch)
{
    struct request_entry *entry = *request_cache_slot(key);
    return LIKELY(entry && request_entry_holds(entry, key) && entry->epoch <= epoch)
               ? entry
               : requests_search(key, epoch);
}

/* For a request that the program still holds. NULL if it is unknown. */
ALWAYS_INLINE struct request_entry *requests_find(uint64_t key)
{
    return requests_find_at(key, UINT64_MAX);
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

/* Nobody else has the handle, but another thread may be turning its unused entry into a spare. */
ALWAYS_INLINE bool request_entry_claim(struct request_entry *entry, uint64_t key)
{
    uint64_t unused = request_tag(key, ENTRY_UNUSED), in_use = request_tag(key, ENTRY_IN_USE);
    if (UNLIKELY(request_table.is_shared))
        return atomic_compare_exchange_strong(&entry->tag, &unused, in_use);
    if (UNLIKELY(entry->tag != unused))
        return false;
    atomic_store_explicit(&entry->tag, in_use, memory_order_relaxed);
    return true;
}

ALWAYS_INLINE void requests_add(uint64_t key, const struct pending *pending)
{
    struct request_entry *entry = *request_cache_slot(key);
    if (UNLIKELY(!entry || !request_entry_claim(entry, key)))
        entry = requests_make_entry(key);
    if (UNLIKELY(!entry))
        return;
    pending_copy(&entry->pending, pending);
    entry->pending.active = false;
    pending_set_active(&entry->pending, pending->active);
}

/* Makes a request inactive. With `freed` it is forgotten, and the entry is no longer the caller's.
 */
ALWAYS_INLINE void request_entry_end(struct request_entry *entry, uint64_t key, bool freed)
{
    pending_set_active(&entry->pending, false);
    if (LIKELY(freed))
        atomic_store_explicit(&entry->tag, request_tag(key, ENTRY_UNUSED), memory_order_release);
}

#endif
