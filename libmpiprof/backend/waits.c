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

/* At the thread's last timed poll that found nothing. A run of polls ends when one succeeds. */
struct missed_poll {
    uint64_t useful_ticks;
    uint64_t run_start_ticks;
    uint64_t spun_ticks; /* since the run began, or last paused for work */
    uint64_t poll_ticks;
    struct mpi_wait_record *opener; /* has that poll as work's, if it began its run; or NULL */
    uint32_t preemptions;
    bool has_worked; /* during the run */
};
PLUGIN_LOCAL(struct missed_poll, last_miss, mpi_wait_room);

/* A 64-bit hash, as the parts do not fit in a key. */
static uint64_t key_of(const struct call *call, const struct meeting *meeting,
                       enum wait_manner manner)
{
    uint64_t parts[] = {(uint64_t)(uint32_t)meeting->world_peer << 32 | (uint32_t)meeting->ranks,
                        (uint64_t)size_bar(meeting->bytes) << 16 | (uint64_t)meeting->role << 8 |
                            manner};
    uint64_t key = (uintptr_t)call->site;
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        key *= GOLDEN_MULTIPLIER;
        key ^= key >> 29 ^ parts[index];
    }
    return key | UINT64_C(1) << 63;
}

/* NULL when out of memory. */
static struct mpi_wait_record *record_of(const struct call *call, struct meeting meeting,
                                         enum wait_manner manner)
{
    struct thread *thread = call->thread;
    uint64_t key = key_of(call, &meeting, manner);
    struct mpi_wait_record *record = thread_find_record(thread, RECORD_MPI_WAIT, key);
    if (!record && thread->records[RECORD_MPI_WAIT].count >= MOST_WAIT_RECORDS) {
        meeting.world_peer = NO_WORLD_RANK;
        key = key_of(call, &meeting, manner);
        record = thread_find_record(thread, RECORD_MPI_WAIT, key);
    }
    if (record)
        return record;
    record = thread_add_record(thread, RECORD_MPI_WAIT, key, sizeof *record);
    if (record)
        *record = (struct mpi_wait_record){.label = call->site->label,
                                           .world_peer = meeting.world_peer,
                                           .ranks = meeting.ranks,
                                           .role = (uint8_t)meeting.role,
                                           .manner = (uint8_t)manner,
                                           .size_bar = (uint8_t)size_bar(meeting.bytes)};
    return record;
}

static void note_share(const struct call *call, struct meeting meeting, uint64_t ticks)
{
    /* The poll that succeeds is the end of a transfer that the others may have begun. */
    bool polled = call->site->calls_at_miss != 0;
    enum wait_manner manner =
        last_miss.spun_ticks && !last_miss.has_worked ? WAIT_SPUN : WAIT_POLLED;
    struct mpi_wait_record *record = record_of(call, meeting, polled ? manner : WAIT_BLOCKED);
    if (!record || (!polled && ticks < meeting.bytes / MOST_BYTES_PER_TICK))
        return;
    if (record->calls == 0 || ticks < record->min_ticks)
        record->min_ticks = ticks;
    record->calls++;
    record->ticks += ticks;
    record->bytes += meeting.bytes;
}

void waits_note(const struct call *call, const struct meeting *meetings, int count)
{
    /* Any timed poll may end a transfer. */
    call->site->long_call_ticks =
        call->site->calls_at_miss ? 1 : LONG_CALL_READS * clock_traits.read_cost_ticks;

    uint64_t counts[WAIT_ROLE_COUNT] = {0}, bytes[WAIT_ROLE_COUNT] = {0}, most_bytes = 0;
    for (int index = 0; index < count; index++) {
        counts[meetings[index].role]++;
        bytes[meetings[index].role] += meetings[index].bytes;
        most_bytes = max_u64(most_bytes, bytes[meetings[index].role]);
    }
    enum wait_role role = counts[WAITS_TO_RECEIVE] ? WAITS_TO_RECEIVE
                          : counts[WAITS_FOR_ALL]  ? WAITS_FOR_ALL
                                                   : WAITS_TO_SEND;
    uint64_t sharers = max_u64(counts[role], 1);
    for (int index = 0; index < count; index++) {
        struct meeting meeting = meetings[index];
        meeting.bytes = most_bytes / sharers;
        if (meeting.role == role)
            note_share(call, meeting, call->ticks / sharers);
    }
}

/* Since it was last asked. */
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
    uint64_t run_start_ticks = call->thread->record->wait.polling_since_ticks;
    bool starts_run = run_start_ticks != last_miss.run_start_ticks;
    if (starts_run) {
        last_miss.run_start_ticks = run_start_ticks;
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
    bool young = !last_miss.has_worked && last_miss.spun_ticks >= INTERRUPT_READS * read_ticks;
    if ((steady || young) && between_ticks <= INTERRUPT_READS * read_ticks) {
        last_miss.spun_ticks = excess_u64(last_miss.spun_ticks, SPIN_PER_INTERRUPT * between_ticks);
        return INTERVAL_SPIN;
    }
    if ((steady || young) && has_lost_cpu()) {
        last_miss.spun_ticks = 2 * read_ticks * STEADY_SPIN_READS;
        return INTERVAL_PREEMPTED;
    }
    last_miss.spun_ticks = 0;
    last_miss.has_worked = !starts_run;
    return INTERVAL_WORK;
}

void waits_note_miss(const struct call *call, struct meeting meeting)
{
    struct mpi_site_record *site = call->site;
    const uint64_t *useful_ticks = &call->thread->record->ledger.ticks[THREAD_USEFUL];
    uint64_t ticks = call->ticks, between_ticks = excess_u64(*useful_ticks, last_miss.useful_ticks);
    enum interval interval = classify_interval(call, between_ticks);
    /* The thread lost its CPU in or between polls that were not timed. */
    if (interval == INTERVAL_PREEMPTED && site->timing.calls - site->calls_at_miss > 1) {
        untimed_add_known(site, &call->thread->record->ledger, between_ticks);
        ticks += between_ticks;
        between_ticks = 0;
    }
    last_miss.useful_ticks = *useful_ticks;
    site->calls_at_miss = site->timing.calls;
    site->long_call_ticks = 1;
    struct mpi_wait_record *opener = last_miss.opener;
    uint64_t opener_ticks = last_miss.poll_ticks;
    last_miss.opener = NULL;
    last_miss.poll_ticks = call->ticks;
    if (meeting.role == WAITS_FOR_NONE)
        return;
    bool spun = interval == INTERVAL_SPIN || interval == INTERVAL_PREEMPTED;
    struct mpi_wait_record *record = record_of(call, meeting, spun ? WAIT_SPUN : WAIT_POLLED);
    if (!record)
        return;
    /* Only the second poll of a run shows that the first began a spin. */
    if (spun && opener && opener->ticks >= opener_ticks) {
        opener->ticks -= opener_ticks;
        ticks += opener_ticks;
    }
    if (interval == INTERVAL_WORK && !last_miss.has_worked)
        last_miss.opener = record;
    record->ticks += ticks;
    record->between_ticks += interval == INTERVAL_WORK ? 0 : between_ticks;
}
