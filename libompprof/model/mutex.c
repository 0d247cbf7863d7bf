#include "libompprof/model/mutex.h"

#include "common/core/source.h"

_Atomic uintptr_t mutex_users[MUTEX_USER_SLOTS];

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

static struct sampled_call sampled_hold(const struct recorder *self, struct mutex_counts *counts)
{
    return (struct sampled_call){
        &counts->holds, &counts->hold_sampled_timing,       self->ledger,
        THREAD_USEFUL,  self->untimed_hold.coarse_at_start, coarse_clock_read()};
}

static void add_estimate(struct construct_record *record, uint64_t ticks)
{
    record->time_ticks += ticks;
    record->work_ticks += ticks;
}

void mutex_sample(struct recorder *self, const struct hold *hold)
{
    if (timing_is_exact || self->tracer)
        return;
    struct construct_record *record = HOLD_LOAD(hold->record);
    struct mutex_counts *counts = &record->as_mutex;
    uint64_t held_ticks = HOLD_LOAD(hold->released_ticks) - HOLD_LOAD(hold->acquired_ticks);
    counts->holds.calls++;
    if (HOLD_LOAD(*mutex_user_slot(HOLD_LOAD(hold->mutex))) == MUTEX_SHARED)
        counts->holds.calls_to_skip = 0;
    struct sampled_call call = sampled_hold(self, counts);
    /* The estimate needs only to know whether a step fell in this gap. */
    call.coarse_at_start = call.coarse_at_end;
    if (counts->holds.calls_to_skip)
        untimed_leave_out(call.site);
    else
        add_estimate(record, untimed_end_gap(&call, held_ticks, &self->thread->random));
}

void mutex_note_step(struct recorder *self)
{
    struct construct_record *record = self->untimed_hold.record;
    struct sampled_call call = sampled_hold(self, &record->as_mutex);
    ledger_bring_to_now(self->ledger);
    untimed_note_step(&call);
    add_estimate(record, untimed_take_unreported(call.site));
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
