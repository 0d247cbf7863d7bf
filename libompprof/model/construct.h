/* A thread's record of a construct: one for each kind, address and enclosing parallel region. An
 * address is that of the instruction after the call of the runtime, or NULL if it is unknown. */
#ifndef MPIPROF_OMPPROF_MODEL_CONSTRUCT_H
#define MPIPROF_OMPPROF_MODEL_CONSTRUCT_H

#include "common/core/site.h"
#include "libompprof/model/recorder.h"

enum construct_kind {
    CONSTRUCT_PARALLEL = 1,
    CONSTRUCT_TEAMS,
    CONSTRUCT_LOOP,
    CONSTRUCT_SECTIONS,
    CONSTRUCT_SINGLE,
    CONSTRUCT_WORKSHARE,
    CONSTRUCT_DISTRIBUTE,
    CONSTRUCT_SCOPE,
    CONSTRUCT_MASTER,
    CONSTRUCT_REDUCTION,
    CONSTRUCT_BARRIER,
    CONSTRUCT_CRITICAL,
    CONSTRUCT_ORDERED,
    CONSTRUCT_ATOMIC,
    CONSTRUCT_LOCK,
    CONSTRUCT_TASK,
    CONSTRUCT_TASKWAIT,
    CONSTRUCT_TASKGROUP,
    CONSTRUCT_TASKLOOP,
    CONSTRUCT_KIND_END
};

ALWAYS_INLINE uint64_t construct_key(const struct recorder *self, enum construct_kind kind,
                                     const void *address)
{
    return site_key(kind, address) ^ self->scope.salt;
}

/* The scope inside the region at an address. */
ALWAYS_INLINE struct scope scope_of_region(const void *address, uint32_t threads)
{
    /* No kind has the top bit, so no key comes to 0. */
    uint64_t salt = ((uintptr_t)address + 1) * UINT64_C(0xd6e8feb86659fd93) | UINT64_C(1) << 63;
    return (struct scope){true, threads, address, salt};
}

/* For any record of a site. */
struct place place_of_call(const void *return_address);
void sites_note_too_many(void);

COLD struct construct_record *construct_add(struct recorder *self, enum construct_kind kind,
                                            const void *address);

/* Never NULL. */
ALWAYS_INLINE struct construct_record *construct_at(struct recorder *self, enum construct_kind kind,
                                                    const void *address)
{
    struct construct_record *record =
        site_find(self->thread, RECORD_CONSTRUCT, construct_key(self, kind, address));
    return LIKELY(record) ? record : construct_add(self, kind, address);
}

/* The same, but quicker for a construct that comes many times in a row, and slower otherwise. */
ALWAYS_INLINE struct construct_record *
construct_again(struct recorder *self, enum construct_kind kind, const void *address)
{
    uint64_t key = construct_key(self, kind, address);
    if (UNLIKELY(self->repeated.key != key))
        self->repeated = (struct table_entry){key, construct_at(self, kind, address)};
    return self->repeated.value;
}

/* The same with no call, and so NULL for a construct that the thread has not met. */
ALWAYS_INLINE struct construct_record *
construct_known(const struct recorder *self, enum construct_kind kind, const void *address)
{
    uint64_t key = construct_key(self, kind, address);
    return LIKELY(self->repeated.key == key) ? self->repeated.value
                                             : site_find(self->thread, RECORD_CONSTRUCT, key);
}

/* Adds a finished task's run time to the extremes. */
ALWAYS_INLINE void task_count_run(struct construct_record *record, uint64_t run_ticks)
{
    struct task_counts *counts = &record->as_task;
    if (UNLIKELY(run_ticks < counts->least_run_ticks || counts->runs == 0))
        counts->least_run_ticks = run_ticks;
    if (UNLIKELY(run_ticks > counts->most_run_ticks))
        counts->most_run_ticks = run_ticks;
    counts->runs++;
}

/* Marks the thread's records as lying before the measured time. Later events get new ones. */
void constructs_retire(struct recorder *self);

#endif
