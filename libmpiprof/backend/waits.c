#include "libmpiprof/backend/waits.h"

#include <sys/resource.h>

/* In clock reads, which are about 10 ns. */
enum { LONG_CALL_READS = 256, READS_BETWEEN_SPINS = 4, READS_AROUND_TIMED_POLL = 32 };

/* Faster than any copy, so a call that beats it found its data moved already. */
enum { MOST_BYTES_PER_TICK = 32 };

/* Longer than a round of polls between pieces of work, and than an interrupt. */
enum { STEADY_SPIN_READS = 20000, INTERRUPT_READS = 4000 };

/* Short pauses that take more than this part of a spin are work. */
enum { SPIN_PER_INTERRUPT = 8 };

/* The thread's last timed poll that found nothing. A series of such polls ends when one succeeds.
 */
struct missed_poll {
    uint64_t useful_ticks;
    uint64_t series_start_ticks;
    uint64_t spun_ticks; /* since the series began, or last paused for work */
    uint64_t poll_ticks;
    struct mpi_wait_record *first_poll; /* that poll's record, if it began its series; or NULL */
    uint32_t preemptions;
    bool has_worked; /* during the series */
};
PLUGIN_LOCAL(struct missed_poll, last_miss, mpi_wait_room);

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
                                           .size_bar = (uint8_t)size_bar(target.bytes)};
    return record;
}

static void note_share(const struct call *call, struct wait_target target, uint64_t ticks)
{
    /* A poll that succeeds only finishes a transfer, which earlier polls may have begun. */
    bool polled = call->site->calls_at_miss != 0;
    enum wait_manner manner =
        last_miss.spun_ticks && !last_miss.has_worked ? WAIT_SPUN : WAIT_POLLED;
    struct mpi_wait_record *record = record_of(call, target, polled ? manner : WAIT_BLOCKED);
    if (!record || (!polled && ticks < target.bytes / MOST_BYTES_PER_TICK))
        return;
    if (record->calls == 0 || ticks < record->min_ticks)
        record->min_ticks = ticks;
    record->calls++;
    record->ticks += ticks;
    record->bytes += target.bytes;
}

void waits_note(const struct call *call, const struct wait_target *targets, int count)
{
    /* Any timed poll may end a transfer. */
    call->site->long_call_ticks =
        call->site->calls_at_miss ? 1 : LONG_CALL_READS * clock_traits.read_cost_ticks;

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

/* Whether the thread was preempted since the last call of this. */
static bool has_lost_cpu(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    uint32_t before = last_miss.preemptions;
    last_miss.preemptions = (uint32_t)usage.ru_nivcsw;
    return last_miss.preemptions != before;
}

/* What lay between two timed polls. A burst is a short spin between pieces of work. */
enum interval { INTERVAL_SPIN, INTERVAL_PREEMPTED, INTERVAL_BURST, INTERVAL_WORK };

static enum interval classify_interval(const struct call *call, uint64_t between_ticks)
{
    uint64_t series_start_ticks = call->thread->record->wait.polling_since_ticks;
    bool starts_series = series_start_ticks != last_miss.series_start_ticks;
    if (starts_series) {
        last_miss.series_start_ticks = series_start_ticks;
        last_miss.spun_ticks = 0;
        last_miss.has_worked = false;
    }
    uint64_t read_ticks = clock_traits.read_cost_ticks;
    uint64_t polls = call->site->timing.calls - call->site->calls_at_miss;
    bool steady = last_miss.spun_ticks >= STEADY_SPIN_READS * read_ticks;
    /* A poll that yields the CPU comes back to cold caches. */
    uint64_t cold_ticks = min_u64(last_miss.poll_ticks / 16, INTERRUPT_READS * read_ticks);
    if (between_ticks <=
        (READS_BETWEEN_SPINS * polls + READS_AROUND_TIMED_POLL) * read_ticks + cold_ticks) {
        last_miss.spun_ticks += call->ticks + between_ticks;
        return steady || !last_miss.has_worked ? INTERVAL_SPIN : INTERVAL_BURST;
    }
    /* A spin that has only begun is interrupted as often as any. */
    bool is_recent = !last_miss.has_worked && last_miss.spun_ticks >= INTERRUPT_READS * read_ticks;
    if ((steady || is_recent) && between_ticks <= INTERRUPT_READS * read_ticks) {
        last_miss.spun_ticks = excess_u64(last_miss.spun_ticks, SPIN_PER_INTERRUPT * between_ticks);
        return INTERVAL_SPIN;
    }
    if ((steady || is_recent) && has_lost_cpu()) {
        last_miss.spun_ticks = 2 * read_ticks * STEADY_SPIN_READS;
        return INTERVAL_PREEMPTED;
    }
    last_miss.spun_ticks = 0;
    last_miss.has_worked = !starts_series;
    return INTERVAL_WORK;
}

void waits_note_miss(const struct call *call, struct wait_target target)
{
    struct mpi_site_record *site = call->site;
    const uint64_t *useful_ticks = &call->thread->record->ledger.ticks[THREAD_USEFUL];
    uint64_t ticks = call->ticks, between_ticks = excess_u64(*useful_ticks, last_miss.useful_ticks);
    enum interval interval = classify_interval(call, between_ticks);
    /* The thread lost its CPU in or between polls that were not timed. */
    if (interval == INTERVAL_PREEMPTED && site->timing.calls - site->calls_at_miss > 1) {
        untimed_add_known(&(struct sampled_call){&site->timing, &site->sampled_timing,
                                                 &call->thread->record->ledger,
                                                 .state = THREAD_MPI},
                          between_ticks);
        ticks += between_ticks;
        between_ticks = 0;
    }
    last_miss.useful_ticks = *useful_ticks;
    site->calls_at_miss = site->timing.calls;
    site->long_call_ticks = 1;
    struct mpi_wait_record *first_poll = last_miss.first_poll;
    uint64_t first_poll_ticks = last_miss.poll_ticks;
    last_miss.first_poll = NULL;
    last_miss.poll_ticks = call->ticks;
    if (target.role == WAITS_FOR_NONE)
        return;
    bool spun = interval == INTERVAL_SPIN || interval == INTERVAL_PREEMPTED;
    struct mpi_wait_record *record = record_of(call, target, spun ? WAIT_SPUN : WAIT_POLLED);
    if (!record)
        return;
    /* Only the second poll of a series shows that the first began a spin. */
    if (spun && first_poll && first_poll->ticks >= first_poll_ticks) {
        first_poll->ticks -= first_poll_ticks;
        ticks += first_poll_ticks;
    }
    if (interval == INTERVAL_WORK && !last_miss.has_worked)
        last_miss.first_poll = record;
    record->ticks += ticks;
    record->between_ticks += interval == INTERVAL_WORK ? 0 : between_ticks;
}
