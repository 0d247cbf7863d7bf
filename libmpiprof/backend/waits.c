#include "libmpiprof/backend/waits.h"

/* In clock reads, which are about 10 ns. */
enum { LONG_CALL_READS = 256 };

/* Faster than any copy, so a call that beats it found its data moved already. */
enum { MOST_BYTES_PER_TICK = 32 };

/* A 64-bit hash, as the parts do not fit in a key. */
static uint64_t key_of(const struct call *call, const struct wait_target *target,
                       enum wait_manner manner)
{
    uint64_t parts[] = {(uint64_t)(uint32_t)target->world_peer << 32 | (uint32_t)target->ranks,
                        (uint64_t)size_bar(target->bytes) << 16 | (uint64_t)target->role << 8 |
                            manner};
    uint64_t key = (uintptr_t)call->site;
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        key *= GOLDEN_MULTIPLIER;
        key ^= key >> 29 ^ parts[index];
    }
    return key | UINT64_C(1) << 63;
}

static uint64_t least_bytes_of(uint64_t bytes)
{
    return (uint64_t)size_bar_least_bytes(size_bar(bytes));
}

static uint64_t long_call_ticks(void)
{
    return LONG_CALL_READS * clock_traits.read_cost_ticks;
}

/* NULL when out of memory. */
static struct mpi_wait_record *record_of(const struct call *call, struct wait_target target,
                                         enum wait_manner manner)
{
    struct thread *thread = call->thread;
    uint64_t key = key_of(call, &target, manner);
    struct mpi_wait_record *record = thread_find_record(thread, RECORD_MPI_WAIT, key);
    if (!record && thread->records[RECORD_MPI_WAIT].count >= MOST_WAIT_RECORDS) {
        target.world_peer = NO_WORLD_RANK;
        key = key_of(call, &target, manner);
        record = thread_find_record(thread, RECORD_MPI_WAIT, key);
    }
    if (record)
        return record;
    record = thread_add_record(thread, RECORD_MPI_WAIT, key, sizeof *record);
    if (record)
        *record = (struct mpi_wait_record){.label = call->site->label,
                                           .world_peer = target.world_peer,
                                           .ranks = target.ranks,
                                           .role = (uint8_t)target.role,
                                           .manner = (uint8_t)manner,
                                           .size_bar = (uint8_t)size_bar(target.bytes),
                                           .first_power = (uint8_t)durations_first_power(
                                               least_bytes_of(target.bytes), long_call_ticks())};
    return record;
}

static void note_share(const struct call *call, struct wait_target target, uint64_t ticks)
{
    /* A poll that succeeds only finishes a transfer, which earlier polls may have begun. */
    bool polled = call->site->has_missed;
    enum wait_manner manner = call->thread->record->wait.has_spun ? WAIT_SPUN : WAIT_POLLED;
    struct mpi_wait_record *record = record_of(call, target, polled ? manner : WAIT_BLOCKED);
    if (!record || (!polled && ticks < target.bytes / MOST_BYTES_PER_TICK))
        return;
    if (record->calls == 0 || ticks < record->min_ticks)
        record->min_ticks = ticks;
    record->calls++;
    record->ticks += ticks;
    record->bytes += target.bytes;
    if (!polled && target.bytes >= BYTES_PER_CALL) {
        enum { WHOLE = 1024 };
        uint64_t share = (BYTES_PER_CALL + least_bytes_of(target.bytes)) * WHOLE /
                         (BYTES_PER_CALL + target.bytes);
        durations_add(&record->durations, record->first_power, ticks * share / WHOLE);
    }
}

void waits_note(const struct call *call, const struct wait_target *targets, int count)
{
    /* Any timed poll may end a transfer. */
    call->site->long_call_ticks = call->site->has_missed ? 1 : long_call_ticks();

    uint64_t counts[WAIT_ROLE_COUNT] = {0}, bytes[WAIT_ROLE_COUNT] = {0}, most_bytes = 0;
    for (int index = 0; index < count; index++) {
        counts[targets[index].role]++;
        bytes[targets[index].role] += targets[index].bytes;
        most_bytes = max_u64(most_bytes, bytes[targets[index].role]);
    }
    enum wait_role role = counts[WAITS_TO_RECEIVE] ? WAITS_TO_RECEIVE
                          : counts[WAITS_FOR_ALL]  ? WAITS_FOR_ALL
                                                   : WAITS_TO_SEND;
    uint64_t sharers = max_u64(counts[role], 1);
    for (int index = 0; index < count; index++) {
        struct wait_target target = targets[index];
        target.bytes = most_bytes / sharers;
        if (target.role == role)
            note_share(call, target, call->ticks / sharers);
    }
}

struct mpi_wait_record *waits_add_polls(const struct call *call, struct wait_target target,
                                        bool spun, uint64_t ticks)
{
    call->site->has_missed = true;
    call->site->long_call_ticks = 1;
    if (target.role == WAITS_FOR_NONE)
        return NULL;
    struct mpi_wait_record *record = record_of(call, target, spun ? WAIT_SPUN : WAIT_POLLED);
    if (record)
        record->ticks += ticks;
    return record;
}
