#include "libompprof/model/mutex.h"

#include "libompprof/model/holder.h"

#define LOAD(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define STORE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

void mutex_request(struct recorder *self, enum construct_kind kind, const void *address,
                   bool may_fail, uint64_t now_ticks)
{
    struct mutex_request *request = &self->request;
    request->record = construct_at(self, kind, address);
    request->since_ticks = now_ticks;
    request->outer_state = self->ledger->state;
    request->blocks = !may_fail;
    if (!may_fail)
        ledger_switch(self->ledger, THREAD_OPENMP_WAIT, recorder_not_before_last(self, now_ticks));
}

/* Returns how long the wait was. */
ALWAYS_INLINE uint64_t end_wait(struct recorder *self, uint64_t now_ticks)
{
    struct mutex_request *request = &self->request;
    if (!request->blocks)
        ledger_switch(self->ledger, THREAD_OPENMP_WAIT,
                      recorder_not_before_last(self, request->since_ticks));
    now_ticks = recorder_not_before_last(self, now_ticks);
    ledger_switch(self->ledger, request->outer_state, now_ticks);

    uint64_t wait_ticks = now_ticks - request->since_ticks;
    request->record->count++;
    request->record->time_ticks += wait_ticks;
    request->record->entry_wait_ticks += wait_ticks;
    self->record->totals.waited_ticks[WAIT_SYNCHRONISATION] += wait_ticks;
    request->record = NULL;
    return wait_ticks;
}

static struct hold *find_held(struct recorder *self, uintptr_t mutex)
{
    for (struct hold *hold = self->holds; hold < self->holds + MOST_HOLDS; hold++)
        if (hold->depth > 0 && LOAD(hold->mutex) == mutex)
            return hold;
    return NULL;
}

ALWAYS_INLINE void end_hold(struct recorder *self, struct hold *hold, uint64_t now_ticks)
{
    now_ticks = recorder_not_before_last(self, now_ticks);
    ledger_switch(self->ledger, self->ledger->state, now_ticks);
    struct construct_record *record = LOAD(hold->record);
    record->time_ticks += now_ticks - LOAD(hold->acquired_ticks);
    record->work_ticks += excess_u64(recorder_useful_ticks(self), hold->useful_at_start_ticks);
    STORE(hold->released_ticks, now_ticks);
    hold->depth = 0;
    self->open_holds--;
}

/* The construct's own entry, else the stalest, so that waiters can find each recent holder. */
static struct hold *take_hold(struct recorder *self, const struct construct_record *record,
                              uint64_t now_ticks)
{
    struct hold *stalest = self->holds;
    for (struct hold *hold = self->holds; hold < self->holds + MOST_HOLDS; hold++) {
        if (hold->depth == 0 && LOAD(hold->record) == record)
            return hold;
        if (LOAD(hold->released_ticks) < LOAD(stalest->released_ticks))
            stalest = hold;
    }
    if (stalest->depth > 0) {
        LOAD(stalest->record)->estimated = true;
        end_hold(self, stalest, now_ticks);
    }
    return stalest;
}

void mutex_acquired(struct recorder *self, uintptr_t mutex, uint64_t now_ticks)
{
    struct construct_record *record = self->request.record;
    if (!record)
        return;
    uint64_t wait_ticks = end_wait(self, now_ticks);
    struct hold *hold = self->open_holds ? find_held(self, mutex) : NULL;
    if (hold) {
        hold->depth++;
        return;
    }
    holders_charge(self, record, mutex, wait_ticks);

    hold = self->latest_hold;
    if (UNLIKELY(hold->depth > 0 || LOAD(hold->record) != record))
        hold = self->latest_hold = take_hold(self, record, now_ticks);
    STORE(hold->mutex, mutex);
    STORE(hold->record, record);
    STORE(hold->acquired_ticks, self->ledger->since_ticks);
    STORE(hold->released_ticks, STILL_HELD);
    hold->useful_at_start_ticks = recorder_useful_ticks(self);
    hold->depth = 1;
    self->open_holds++;
}

void mutex_released(struct recorder *self, uintptr_t mutex, uint64_t now_ticks)
{
    struct hold *hold = self->latest_hold;
    if (UNLIKELY(hold->depth == 0 || LOAD(hold->mutex) != mutex))
        hold = find_held(self, mutex);
    if (hold && --hold->depth == 0)
        end_hold(self, hold, now_ticks);
}

void mutexes_finish(struct recorder *self, uint64_t now_ticks)
{
    if (self->request.record && self->request.blocks)
        end_wait(self, now_ticks);
    for (struct hold *hold = self->holds; hold < self->holds + MOST_HOLDS; hold++)
        if (hold->depth > 0)
            end_hold(self, hold, now_ticks);
}
