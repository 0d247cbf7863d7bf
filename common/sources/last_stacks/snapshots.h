/* Writes a thread's latest call stacks into the state file. All of it is async-signal-safe, and may
 * change errno. */
#ifndef MPIPROF_SOURCES_LAST_STACKS_SNAPSHOTS_H
#define MPIPROF_SOURCES_LAST_STACKS_SNAPSHOTS_H

#include "common/core/thread.h"
#include "common/sources/last_stacks/rows.h"
#include "common/sources/samples/call_stack.h"

/* Only one thread writes to it. Zeroed, it has no snapshot. */
struct snapshot_writer {
    struct snapshots_record *record;
    struct snapshot *latest;
};

/* What the source keeps for a thread that has a ledger. */
struct thread_snapshots {
    struct snapshot_writer own;
    uint64_t quiet_until_ticks; /* handlers that run as it ends must not hide where it did */
    uint64_t next_sleep_ticks;
    struct own_walk *workspace;

    /* What the thread tells the monitor. */
    _Atomic uint64_t sampled_ticks;
    _Atomic uint64_t fixed_call; /* position_key() of the latest MPI call that it has a stack of */
    _Atomic uintptr_t wrapper_frame_slot;

    /* The monitor's. */
    struct snapshot_writer watched;
    int64_t asleep_cpu_ns; /* the thread's CPU time in the sleep that it has a snapshot of */
    uint64_t seen_call, tried_call;
};

/* NULL if memory ran out, or the thread is still being attached. */
static inline struct thread_snapshots *snapshots_of(const struct thread *thread)
{
    return thread ? __atomic_load_n(&SOURCE_DATA(thread, last_stacks), __ATOMIC_ACQUIRE) : NULL;
}

static inline uint64_t position_key(struct thread_position position)
{
    return hash_words(&position, sizeof position);
}

/* What was seen of a thread. The stack has been cut as a sample's is. */
struct sighting {
    const struct call_stack *stack;
    struct thread_position position;
    enum last_activity activity;
    enum sleep_reason reason;
    uint64_t held_ticks;
};

/* False if there is no room, or if the thread is inside MPI and the walk did not get out of it. */
bool snapshot_write(struct snapshot_writer *writer, const struct thread *thread,
                    const struct sighting *sighting);

/* Says until when the latest is known to have been true. */
void snapshot_confirm(struct snapshot_writer *writer, uint64_t held_ticks);

/* The same for any that were written as HELD_UNTIL_NOW. */
void snapshots_close(struct snapshot_writer *writer, uint64_t held_ticks);

void snapshots_withdraw(struct snapshot_writer *writer);

#endif
