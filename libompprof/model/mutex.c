#include "libompprof/model/mutex.h"

#include "common/core/source.h"

struct mutex_slot mutex_slots[MUTEX_SLOTS];

void mutex_share(struct mutex_slot *slot)
{
    HOLD_STORE(slot->shared_ticks, clock_ticks());
    atomic_store_explicit(&slot->user, MUTEX_SHARED, memory_order_release);
}

static struct hold *find_held(struct recorder *self, uintptr_t mutex)
{
    for (struct hold *hold = self->holds; hold < self->holds + MOST_HOLDS; hold++)
        if (hold->depth > 0 && HOLD_LOAD(hold->mutex) == mutex)
            return hold;
    return NULL;
}

/* The construct's own entry, else the stalest, so that waiters can find each recent holder. */
static struct hold *take_hold(struct recorder *self, const struct construct_record *record)
{
    struct hold *stalest = self->holds;
    for (struct hold *hold = self->holds; hold < self->holds + MOST_HOLDS; hold++) {
        if (hold->depth == 0 && HOLD_LOAD(hold->record) == record)
            return hold;
        if (HOLD_LOAD(hold->released_ticks) < HOLD_LOAD(stalest->released_ticks))
            stalest = hold;
    }
    if (stalest->depth > 0) {
        HOLD_LOAD(stalest->record)->estimated = true;
        mutex_end_hold(self, stalest, self->ledger->since_ticks);
    }
    return stalest;
}

void mutex_hold_slowly(struct recorder *self, struct construct_record *record, uintptr_t mutex,
                       uint64_t wait_ticks)
{
    struct hold *hold = self->open_holds ? find_held(self, mutex) : NULL;
    if (hold) {
        hold->depth++;
        return;
    }
    if (wait_is_contended(wait_ticks))
        holders_charge(self, record, mutex, wait_ticks);
    hold = self->latest_hold = take_hold(self, record);
    HOLD_STORE(hold->record, record);
    mutex_begin_hold(self, hold, mutex);
}

void mutex_release_slowly(struct recorder *self, uintptr_t mutex, uint64_t now_ticks)
{
    struct hold *hold = find_held(self, mutex);
    if (hold && --hold->depth == 0)
        mutex_end_hold(self, hold, now_ticks);
}

void mutexes_forget_holds(struct recorder *self)
{
    static atomic_bool is_noted;
    if (self->open_holds && !is_noted && !atomic_exchange(&is_noted, true))
        source_note("openmp", SOURCE_TRUNCATED,
                    "the thread that started libomp has exited, so the time inside later locks and "
                    "critical sections is left out; libomp 22 gives it");
    for (struct hold *hold = self->holds; self->open_holds && hold < self->holds + MOST_HOLDS;
         hold++) {
        if (hold->depth == 0)
            continue;
        HOLD_LOAD(hold->record)->estimated = true;
        HOLD_STORE(hold->released_ticks, HOLD_LOAD(hold->acquired_ticks));
        hold->depth = 0;
        self->open_holds--;
        traced_leave(self, hold);
    }
}

void mutexes_finish(struct recorder *self, uint64_t now_ticks)
{
    if (self->request.record && self->request.blocks)
        mutex_end_wait(self, now_ticks);
    for (struct hold *hold = self->holds; hold < self->holds + MOST_HOLDS; hold++)
        if (hold->depth > 0)
            mutex_end_hold(self, hold, now_ticks);
}
