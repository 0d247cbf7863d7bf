/* The rows that give each thread's call stack, in a job that had not finished. */
#ifndef MPIPROF_SOURCES_LAST_STACKS_ROWS_H
#define MPIPROF_SOURCES_LAST_STACKS_ROWS_H

#include "common/base/hash.h"
#include "common/sources/sleeps/rows.h"

/* Each entry has the constant, the name in a profile and in JSON, and the words for people. */
#define LAST_ACTIVITIES(ACTIVITY)                                                                  \
    ACTIVITY(UNKNOWN, "unknown", "not seen")                                                       \
    ACTIVITY(COMPUTE, "compute", "running")                                                        \
    ACTIVITY(BLOCKED, "blocked", "asleep")                                                         \
    ACTIVITY(IO, "io", "in file I/O")                                                              \
    ACTIVITY(OFFLOAD, "offload", "waiting for a device")                                           \
    ACTIVITY(EXIT, "exit", "exited")                                                               \
    ACTIVITY(ABORT, "abort", "aborted")                                                            \
    ACTIVITY(STOPPED, "stopped", "not seen, as the profile is stopped")                            \
    ACTIVITY(OPENMP, "openmp", "waiting in OpenMP")                                                \
    ACTIVITY(POLLING, "polling", "polling with")                                                   \
    ACTIVITY(MPI, "mpi", "inside")                                                                 \
    ACTIVITY(IDLE, "idle", "with no OpenMP work left")

#define ACTIVITY_CONSTANT(activity, ...) LAST_##activity,
enum last_activity { LAST_ACTIVITIES(ACTIVITY_CONSTANT) LAST_ACTIVITY_COUNT };

/* Of a thread in a ledger's or a sample's state, unless it proves to be asleep. */
static inline enum last_activity activity_in_state(int state)
{
    switch (state) {
    case THREAD_MPI:
        return LAST_MPI;
    case THREAD_OPENMP_WAIT:
    case THREAD_OPENMP_OVERHEAD:
        return LAST_OPENMP;
    case THREAD_IO:
        return LAST_IO;
    case THREAD_OFFLOAD:
        return LAST_OFFLOAD;
    case THREAD_IDLE:
        return LAST_IDLE;
    default:
        return LAST_COMPUTE;
    }
}

static inline bool activity_is_final(int activity)
{
    return activity == LAST_EXIT || activity == LAST_ABORT;
}

/* Where a thread was last seen. Outside its own computing, the stack ends at the program's call. */
struct last_stack_row {
    int64_t rank;
    int64_t thread;
    int64_t stack;
    const char *activity;
    const char *detail; /* the MPI function, or the reason for a sleep */
    int64_t is_old;     /* 1 if the thread is known to have moved on, or has had the time to */
    int64_t age_ns;     /* at the rank's end; 0 if the stack is known to have held until then */
    int64_t folded;     /* of OTHER_RANKS: how many ranks it stands for */
};

/* The records. A snapshot holds its frames itself, so it needs no room in a table that a long run
 * may have filled, and a reader finds it whole or not at all. */

/* What tells one stay of a thread in a call or a state from the next. */
struct thread_position {
    uint64_t call, returned_ticks;
    uint32_t state;
    int32_t kernel_id;
};

static inline struct thread_position thread_position_of(const struct thread_record *thread)
{
    return (struct thread_position){
        __atomic_load_n(&thread->call, __ATOMIC_ACQUIRE),
        __atomic_load_n(&thread->returned_ticks, __ATOMIC_ACQUIRE),
        (uint32_t)__atomic_load_n(&thread->ledger.state, __ATOMIC_ACQUIRE),
        __atomic_load_n(&thread->ledger.off_cpu.thread, __ATOMIC_ACQUIRE)};
}

static inline bool positions_are_equal(struct thread_position a, struct thread_position b)
{
    return a.call == b.call && a.returned_ticks == b.returned_ticks && a.state == b.state &&
           a.kernel_id == b.kernel_id;
}

static inline bool position_is_in_call(struct thread_position position)
{
    return position.call && !(position.call & CALL_HAS_RETURNED);
}

/* The return from a timed MPI call changes the position, so until then its callers stay. */
static inline bool position_fixes_stack(struct thread_position position)
{
    return position_is_in_call(position) && position.state == THREAD_MPI;
}

enum { SNAPSHOT_FRAMES = 122 };

#define HELD_UNTIL_NOW UINT64_MAX

struct snapshot {
    uint64_t held_ticks; /* the latest real time at which it was true; 0 if it is not to be used */
    uint64_t checksum;   /* of the rest, up to the last frame */
    struct thread_position position;
    uint64_t opened_by; /* of an OpenMP worker: the stack that opened its region, or NO_STACK */
    uint16_t activity;
    uint16_t reason;
    uint16_t is_complete;
    uint16_t frame_count;
    struct place frames[SNAPSHOT_FRAMES]; /* the innermost first */
};

static inline uint64_t snapshot_checksum(const struct snapshot *snapshot)
{
    size_t end = offsetof(struct snapshot, frames) +
                 min_u64(snapshot->frame_count, SNAPSHOT_FRAMES) * sizeof *snapshot->frames;
    size_t start = offsetof(struct snapshot, position);
    return hash_words((const char *)snapshot + start, end - start);
}

/* A thread has one that it writes itself, and one that the monitor writes. The writer takes the two
 * snapshots in turn, so a kill in mid-write leaves the one before. */
struct snapshots_record {
    struct snapshot snapshots[2];
    uint64_t end_ticks; /* real; set by the reader of an unfinished state */
};
_Static_assert(sizeof(struct snapshots_record) <= sizeof((struct block *)0)->records,
               "a record must fit in a block");

#endif
