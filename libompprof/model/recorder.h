/* One thread's OpenMP state. The modules of this folder know no runtime: the OMPT tool and the
 * libgomp wrappers turn a runtime's events into calls of them, as event.h shows. None of them
 * changes errno. */
#ifndef MPIPROF_OMPPROF_MODEL_RECORDER_H
#define MPIPROF_OMPPROF_MODEL_RECORDER_H

#include "common/core/ledger.h"
#include "common/core/thread.h"
#include "common/sources/openmp/rows.h"

#include <stdatomic.h>

struct frame;
struct target_task;
struct team;
struct team_batch;
struct untied_task;

/* The innermost parallel region that a thread is in. */
struct scope {
    bool in_region;
    uint32_t threads;
    const void *address;
    uint64_t salt; /* keeps the keys of its constructs apart from other regions' */
};

/* The worksharing construct that a barrier would close, if one came now. */
struct last_work {
    struct construct_record *record; /* NULL if there is none */
    uint64_t end_ticks;
    enum wait_class why;
    bool is_single;
};

/* A mutex that a thread holds, or recently held. Threads that waited for it read these. */
struct hold {
    _Atomic uintptr_t mutex;
    struct construct_record *_Atomic record;
    _Atomic uint64_t acquired_ticks;
    _Atomic uint64_t released_ticks;
    uint64_t work_at_start_ticks;
    uint32_t depth; /* 0 once released; above 1 for a nestable lock */
};

#define STILL_HELD UINT64_MAX

enum { MOST_HOLDS = 8, MOST_TASKGROUPS = 256 };

struct mutex_request {
    struct construct_record *record; /* NULL if there is none */
    uint64_t since_ticks;
    enum thread_state outer_state;
    bool blocks; /* the ledger is in THREAD_OPENMP_WAIT */
};

/* A thread's latest. Threads that waited for it read the first two. */
struct untimed_hold {
    _Atomic uintptr_t mutex;
    struct construct_record *_Atomic record;
    uint64_t coarse_at_start;
    bool is_open;
};

/* See tiny_task.h. */
struct untimed_task {
    struct construct_record *record; /* NULL if the thread is in none */
    const void *address;
    const void *identity;
    uint64_t coarse_at_start;
};

struct tiny_task {
    struct timing runs;
    struct sampled_timing sampled_timing;
};

enum { MOST_TINY_TASKS = 16 };

/* See doacross.h. */
struct untimed_wait {
    struct construct_record *record; /* NULL if the thread is in none */
    uint64_t coarse_at_start;
};

/* Why a thread's constructs are not the host program's, and go unrecorded. */
enum muting { NOT_MUTED, MUTED_FOR_DEVICE, MUTED_BETWEEN_TASKS };

/* See target_task.h. */
struct target_tasks {
    struct target_task *running;
    struct target_task *_Atomic finished; /* of those that it created; the latest is first */
    struct target_task *spare;
    uint64_t uncollected;
    uint32_t open_waits;
    struct table directives; /* the address that places a task, by that of its creation */
};

struct recorder {
    atomic_bool busy;
    atomic_bool is_held; /* it may be broken or muted, or the gate may not be open */
    bool broken;         /* it ran out of memory, and records no more */
    bool is_helper;      /* it only runs tasks that libomp hands to it */
    enum muting muting;
    struct untimed_task untimed_task;
    struct thread *thread;
    struct ledger *ledger;
    struct tracer *tracer; /* NULL if the job is not traced */
    struct openmp_thread_record *record;
    struct scope scope;
    struct table_entry repeated; /* the construct that construct_again() gave last */

    struct frame *top; /* the root frame, which is never popped, stands for no construct */
    struct frame *root;
    struct frame *last_frame;
    uint64_t claimed_ticks; /* by all exclusive frames so far */
    uint64_t claimed_work_ticks;

    struct last_work last_work;
    struct mutex_request request;
    struct hold *latest_hold;
    uint32_t open_holds;
    struct untimed_hold untimed_hold;
    struct untimed_wait untimed_wait;

    struct team *_Atomic worker_of; /* which keeps that team from being reused */
    struct team_batch *team_batches;
    struct untied_task *spare_untied;
    uint32_t spare_untied_count;
    struct table tail_calls; /* places in the user's code, by the frame that jumped */

    uint64_t named_region;         /* whose constructs the thread's table holds */
    struct table other_constructs; /* the other named regions' tables, by id plus one */

    struct target_tasks target_tasks;

    struct hold holds[MOST_HOLDS];
    uint8_t tiny_task_count;
    struct tiny_task *tiny_tasks; /* NULL until there is one */
    uint32_t taskgroup_depth;
    const void *taskgroups[MOST_TASKGROUPS]; /* where libgomp's open ones began */
    struct construct_record overflow;        /* takes the counts for which no record could be had */
    struct target_record target_overflow;
    struct recorder *next;
};

/* The gate lets one thread stop all the others from recording, so as to update their state. */
enum gate { GATE_OPEN, GATE_PAUSED, GATE_CLOSED };
extern _Atomic enum gate recorder_gate __attribute__((visibility("hidden")));

/* A time that another thread read may lie before this one's last event. */
ALWAYS_INLINE uint64_t recorder_not_before_last(const struct recorder *self, uint64_t ticks)
{
    return max_u64(ticks, self->ledger->since_ticks);
}

/* A construct's work is all that the program itself does in it. A thread that writes a file or
 * drives a device is busy, and others may have to wait for it. */
ALWAYS_INLINE uint64_t work_ticks_of(const uint64_t ticks[THREAD_STATE_COUNT])
{
    return ticks[THREAD_USEFUL] + ticks[THREAD_IO] + ticks[THREAD_OFFLOAD];
}

ALWAYS_INLINE uint64_t recorder_work_ticks(const struct recorder *self)
{
    return work_ticks_of(self->ledger->ticks);
}

/* Owner only, or under recorders_pause(). */
static inline void recorder_set_muting(struct recorder *self, enum muting muting)
{
    self->muting = muting;
    atomic_store_explicit(&self->is_held, true, memory_order_relaxed);
}

/* Stops the thread's recording for good, and has the report say so. */
void recorder_run_out_of_memory(struct recorder *self);

/* The list of all recorders, through `next`. It only ever grows at its head. */
void recorders_add(struct recorder *self);
struct recorder *recorders_first(void);
uint32_t recorders_count(void);

/* Holds up new events, and waits a short while for those in progress. The state of each recorder
 * that is not busy is then the caller's, until it sets the gate to open or closed. */
void recorders_pause(void);

#endif
