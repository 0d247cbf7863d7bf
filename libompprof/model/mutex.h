/* Critical sections, locks, ordered sections and atomics: the wait to enter, and the time held. A
 * mutex is named by any number but 0 that is the same on all threads. What an uncontended one does
 * is inline, since it costs the runtime almost nothing. */
#ifndef MPIPROF_OMPPROF_MODEL_MUTEX_H
#define MPIPROF_OMPPROF_MODEL_MUTEX_H

#include "libompprof/model/construct.h"
#include "libompprof/model/event.h"
#include "libompprof/model/holder.h"
#include "libompprof/model/traced.h"

#define HOLD_LOAD(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define HOLD_STORE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

ALWAYS_INLINE void mutex_request_at(struct recorder *self, struct construct_record *record,
                                    bool may_fail, uint64_t now_ticks)
{
    struct mutex_request *request = &self->request;
    request->since_ticks = now_ticks;
    request->blocks = !may_fail;
    request->outer_state = may_fail ? self->ledger->state
                                    : ledger_switch(self->ledger, THREAD_OPENMP_WAIT,
                                                    recorder_not_before_last(self, now_ticks));
    request->record = record;
    if (!may_fail)
        traced_enter(self, request, &record->label, true);
}

/* With `may_fail`, mutex_acquired() need not follow, and the ledger learns of the wait only then.
 */
ALWAYS_INLINE void mutex_request(struct recorder *self, enum construct_kind kind,
                                 const void *address, bool may_fail, uint64_t now_ticks)
{
    mutex_request_at(self, construct_again(self, kind, address), may_fail, now_ticks);
}

/* Returns how long the wait was. */
ALWAYS_INLINE uint64_t mutex_end_wait(struct recorder *self, uint64_t now_ticks)
{
    struct mutex_request *request = &self->request;
    struct construct_record *record = request->record;
    struct ledger *ledger = self->ledger;
    if (UNLIKELY(!request->blocks)) {
        ledger_switch(ledger, THREAD_OPENMP_WAIT,
                      recorder_not_before_last(self, request->since_ticks));
        traced_enter(self, request, &record->label, true);
    }
    now_ticks = recorder_not_before_last(self, now_ticks);
    ledger_switch(ledger, request->outer_state, now_ticks);
    traced_leave(self, request);

    uint64_t wait_ticks = now_ticks - request->since_ticks;
    record->count++;
    record->time_ticks += wait_ticks;
    record->entry_wait_ticks += wait_ticks;
    self->record->totals.waited_ticks[WAIT_SYNCHRONISATION] += wait_ticks;
    request->record = NULL;
    return wait_ticks;
}

ALWAYS_INLINE void mutex_begin_hold(struct recorder *self, struct hold *hold, uintptr_t mutex)
{
    const struct ledger *ledger = self->ledger;
    hold->work_at_start_ticks = work_ticks_of(ledger->ticks);
    HOLD_STORE(hold->mutex, mutex);
    HOLD_STORE(hold->acquired_ticks, ledger->since_ticks);
    HOLD_STORE(hold->released_ticks, STILL_HELD);
    hold->depth = 1;
    self->open_holds++;
    traced_enter(self, hold, &HOLD_LOAD(hold->record)->label, false);
}

ALWAYS_INLINE void mutex_end_hold(struct recorder *self, struct hold *hold, uint64_t now_ticks)
{
    struct ledger *ledger = self->ledger;
    now_ticks = recorder_not_before_last(self, now_ticks);
    ledger_switch(ledger, ledger->state, now_ticks);
    struct construct_record *record = HOLD_LOAD(hold->record);
    record->time_ticks += now_ticks - HOLD_LOAD(hold->acquired_ticks);
    record->work_ticks += excess_u64(work_ticks_of(ledger->ticks), hold->work_at_start_ticks);
    HOLD_STORE(hold->released_ticks, now_ticks);
    hold->depth = 0;
    self->open_holds--;
    traced_leave(self, hold);
}

/* For the two functions below, when the latest hold will not serve. */
void mutex_hold_slowly(struct recorder *self, struct construct_record *record, uintptr_t mutex,
                       uint64_t wait_ticks);
void mutex_release_slowly(struct recorder *self, uintptr_t mutex, uint64_t now_ticks);

/* For each hash of a mutex. Every thread that takes the mutex brings its slot up to date while it
 * holds it. */
struct mutex_slot {
    _Atomic uintptr_t user;        /* 0, its one user mixed with its name, or MUTEX_SHARED */
    _Atomic uint64_t shared_ticks; /* when it last became shared */
};
enum { MUTEX_SLOTS = 256, MUTEX_SHARED = 1 };
extern struct mutex_slot mutex_slots[MUTEX_SLOTS] __attribute__((visibility("hidden")));

ALWAYS_INLINE struct mutex_slot *mutex_slot_of(uintptr_t mutex)
{
    return &mutex_slots[table_hash(mutex) % MUTEX_SLOTS];
}

ALWAYS_INLINE uintptr_t mutex_user(const struct recorder *self, uintptr_t mutex)
{
    return (uintptr_t)self << 16 ^ mutex;
}

ALWAYS_INLINE bool mutex_is_own(const struct recorder *self, uintptr_t mutex)
{
    return HOLD_LOAD(mutex_slot_of(mutex)->user) == mutex_user(self, mutex);
}

/* For a thread that finds another's name in the slot. */
COLD void mutex_share(struct mutex_slot *slot);

/* The time of an acquisition. A mutex that is still this thread's own cannot have made it
 * wait, which saves a clock read. Not so an ordered section, which waits for a thread's turn. */
ALWAYS_INLINE uint64_t mutex_acquisition_ticks(const struct recorder *self, bool is_ordered,
                                               uintptr_t mutex)
{
    struct mutex_slot *slot = mutex_slot_of(mutex);
    uintptr_t user = HOLD_LOAD(slot->user), mine = mutex_user(self, mutex);
    if (user == mine && !self->open_holds && !is_ordered)
        return self->request.since_ticks;
    if (UNLIKELY(!user))
        HOLD_STORE(slot->user, mine);
    else if (UNLIKELY(user != MUTEX_SHARED && user != mine))
        mutex_share(slot);
    return clock_ticks();
}

/* Also for a nestable lock that the thread holds already. */
ALWAYS_INLINE void mutex_acquired(struct recorder *self, uintptr_t mutex, uint64_t now_ticks)
{
    struct construct_record *record = self->request.record;
    if (!record)
        return;
    uint64_t wait_ticks = mutex_end_wait(self, now_ticks);
    struct hold *hold = self->latest_hold;
    if (UNLIKELY(self->open_holds || HOLD_LOAD(hold->record) != record ||
                 wait_is_contended(wait_ticks)))
        mutex_hold_slowly(self, record, mutex, wait_ticks);
    else
        mutex_begin_hold(self, hold, mutex);
}

ALWAYS_INLINE void mutex_released(struct recorder *self, uintptr_t mutex, uint64_t now_ticks)
{
    struct hold *hold = self->latest_hold;
    if (LIKELY(hold->depth == 1 && HOLD_LOAD(hold->mutex) == mutex))
        mutex_end_hold(self, hold, now_ticks);
    else
        mutex_release_slowly(self, mutex, now_ticks);
}

/* Whether the thread has a timed hold. If not, a release needs no record. */
ALWAYS_INLINE bool mutexes_are_timed(void)
{
    const struct recorder *self = recorder_of_this_thread();
    return self && self->open_holds;
}

/* For holds whose release will not be seen: their time is left out. */
void mutexes_forget_holds(struct recorder *self);

/* At the end of the run: counts the wait and the holds that are in progress. */
void mutexes_finish(struct recorder *self, uint64_t now_ticks);

#endif
