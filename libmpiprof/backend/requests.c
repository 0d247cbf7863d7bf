#include "libmpiprof/backend/requests.h"

#include "common/runtime/source.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

enum { SHARD_COUNT = 64 };

struct entry {
    struct pending pending;
    uint64_t epoch;      /* from which it has its handle */
    struct entry *older; /* with the same handle; in the list of spares, the next */
};

struct shard {
    alignas(CACHE_LINE_BYTES) atomic_bool locked;
    struct table entries;
    struct entry *spares;
};

_Atomic uint64_t request_epoch;

static struct shard shards[SHARD_COUNT];
static bool is_open, is_shared;

void requests_open(bool threads_may_overlap)
{
    for (int index = 0; index < SHARD_COUNT; index++)
        table_init(&shards[index].entries);
    is_shared = threads_may_overlap;
    is_open = true;
}

void requests_expect_overlap(void)
{
    is_shared = true;
}

ALWAYS_INLINE struct shard *lock_shard(uint64_t key)
{
    /* The hash's top bits, as the table uses its bottom ones. */
    struct shard *shard = &shards[table_hash(key) / (UINT32_MAX / SHARD_COUNT + 1)];
    while (is_shared && atomic_exchange_explicit(&shard->locked, true, memory_order_acquire))
        sched_yield();
    return shard;
}

ALWAYS_INLINE void unlock_shard(struct shard *shard)
{
    atomic_store_explicit(&shard->locked, false, memory_order_release);
}

ALWAYS_INLINE void count_if_large(const struct pending *pending, long change)
{
    const uint64_t *bytes = pending->transfer.bytes;
    if (UNLIKELY(bytes[SENT] + bytes[RECEIVED] >= LARGE_TRANSFER_BYTES) && pending->active)
        atomic_fetch_add_explicit(&large_transfers_pending, change, memory_order_relaxed);
}

ALWAYS_INLINE void set_active(struct pending *pending, bool active)
{
    count_if_large(pending, -1);
    pending->active = active;
    count_if_large(pending, +1);
}

ALWAYS_INLINE void recycle(struct shard *shard, struct entry *entry)
{
    entry->older = shard->spares;
    shard->spares = entry;
}

COLD static bool add_spare(struct shard *shard)
{
    int program_errno = errno;
    struct entry *entry = malloc(sizeof *entry);
    if (entry)
        recycle(shard, entry);
    errno = program_errno;
    return entry != NULL;
}

/* With one thread in MPI at a time, a handle that comes again was ended where we could not see. */
COLD static void supersede(struct shard *shard, struct entry *entry)
{
    struct entry *older = entry->older;
    if (is_shared) {
        entry->epoch = ++request_epoch;
    } else {
        set_active(&older->pending, false);
        recycle(shard, older);
        entry->older = NULL;
    }
}

void requests_add(uint64_t key, const struct pending *pending)
{
    if (UNLIKELY(!is_open))
        return;
    struct shard *shard = lock_shard(key);
    struct table_entry *slot =
        shard->spares || add_spare(shard) ? table_claim(&shard->entries, key) : NULL;
    if (LIKELY(slot)) {
        struct entry *entry = shard->spares;
        shard->spares = entry->older;
        *entry = (struct entry){.pending = *pending, .older = slot->value};
        slot->value = entry;
        count_if_large(pending, +1);
        if (UNLIKELY(entry->older))
            supersede(shard, entry);
    }
    unlock_shard(shard);
    if (UNLIKELY(!slot))
        source_note_lack_of_memory();
}

/* The newest entry of that epoch or earlier, and the one before it in the chain. */
ALWAYS_INLINE struct entry *entry_at(const struct table_entry *slot, uint64_t epoch,
                                     struct entry **newer)
{
    struct entry *entry = slot->value;
    for (*newer = NULL; entry && UNLIKELY(entry->epoch > epoch); entry = entry->older)
        *newer = entry;
    return entry;
}

bool requests_peek(uint64_t key, uint64_t epoch, struct pending *was)
{
    if (UNLIKELY(!is_open))
        return false;
    struct shard *shard = lock_shard(key);
    struct entry *newer, *entry = entry_at(table_probe(&shard->entries, key), epoch, &newer);
    if (entry)
        *was = entry->pending;
    unlock_shard(shard);
    return entry != NULL;
}

bool requests_start(uint64_t key, uint64_t site_key, struct pending *was)
{
    if (UNLIKELY(!is_open))
        return false;
    struct shard *shard = lock_shard(key);
    struct entry *entry = table_find(&shard->entries, key);
    if (entry) {
        *was = entry->pending;
        entry->pending.site_key = site_key;
        set_active(&entry->pending, true);
    }
    unlock_shard(shard);
    return entry != NULL;
}

bool requests_end(uint64_t key, uint64_t epoch, bool freed, struct pending *was)
{
    if (UNLIKELY(!is_open))
        return false;
    struct shard *shard = lock_shard(key);
    struct table_entry *slot = table_probe(&shard->entries, key);
    struct entry *newer, *entry = entry_at(slot, epoch, &newer);
    if (entry) {
        *was = entry->pending;
        set_active(&entry->pending, false);
    }
    if (entry && freed) {
        if (newer)
            newer->older = entry->older;
        else if (entry->older)
            slot->value = entry->older;
        else
            table_vacate(&shard->entries, slot);
        recycle(shard, entry);
    }
    unlock_shard(shard);
    return entry != NULL;
}

void pending_arrived(struct thread *thread, const struct pending *pending, const MPI_Status *status)
{
    const struct transfer *transfer = &pending->transfer;
    if (!pending->active || !transfer->awaited)
        return;
    /* MPI-IO sets a status's count and nothing else. */
    bool is_file = transfer->channel && transfer->channel->kind == RECORD_MPI_FILE;
    if (!is_file && abi_status_cancelled(status))
        return;
    enum direction direction = transfer->awaited == SENDING ? SENT : RECEIVED;
    struct mpi_site_record *site = call_site(thread, pending->site_key);
    if (site)
        count_bytes(site, channel_traffic(thread, transfer->channel), direction,
                    min_u64(abi_status_bytes(status), transfer->bytes[direction]), true);
}
