#include "libompprof/model/critical.h"

void critical_request(struct recorder *self, enum construct_kind kind, const void *address,
                      uintptr_t mutex)
{
    /* Early, so that the other thread times its next wait. */
    struct mutex_slot *slot = mutex_slot_of(mutex);
    if (UNLIKELY(HOLD_LOAD(slot->user) > MUTEX_SHARED && !mutex_is_own(self, mutex)))
        mutex_share(slot);
    mutex_request(self, kind, address, false, ledger_clock_for_sample(self->ledger));
}

/* Another thread came just after this one had asked, and may have gone first. */
COLD static void time_request_after_all(struct recorder *self, uintptr_t mutex)
{
    struct construct_record *record = HOLD_LOAD(self->untimed_hold.record);
    self->untimed_hold.is_open = false;
    record->count--;
    untimed_leave_out(&record->as_mutex.hold_sampled_timing);
    uint64_t since_ticks = min_u64(mutex_slot_of(mutex)->shared_ticks, clock_ticks());
    mutex_request_at(self, record, false, recorder_not_before_last(self, since_ticks));
}

static void acquire(struct recorder *self, uintptr_t mutex)
{
    enum { QUIET_ENTRIES_TO_OWN = 128 };
    if (UNLIKELY(!self->request.record && critical_is_untimed(self, mutex)))
        time_request_after_all(self, mutex);
    if (!self->request.record)
        return;
    struct mutex_counts *counts = &self->request.record->as_mutex;
    uint64_t now_ticks = mutex_acquisition_ticks(self, false, mutex);
    bool has_waited = wait_is_contended(excess_u64(now_ticks, self->request.since_ticks));
    counts->quiet_entries = has_waited ? 0 : counts->quiet_entries + 1;
    if (counts->quiet_entries == QUIET_ENTRIES_TO_OWN) {
        counts->quiet_entries = 0;
        if (!timing_is_exact && !mutex_is_own(self, mutex))
            HOLD_STORE(mutex_slot_of(mutex)->user, mutex_user(self, mutex));
    }
    mutex_acquired(self, mutex, now_ticks);
}

void critical_acquired_slowly(uintptr_t mutex)
{
    RECORD(acquire(self, mutex));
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

static void sample_hold(struct recorder *self, const struct hold *hold, bool is_own)
{
    struct construct_record *record = HOLD_LOAD(hold->record);
    struct mutex_counts *counts = &record->as_mutex;
    bool follows_untimed = counts->holds.calls > counts->hold_sampled_timing.calls_accounted;
    if (!(is_own || follows_untimed) || timing_is_exact || self->tracer)
        return;
    uint64_t held_ticks = HOLD_LOAD(hold->released_ticks) - HOLD_LOAD(hold->acquired_ticks);
    counts->holds.calls++;
    if (!is_own)
        counts->holds.calls_to_skip = 0;
    struct sampled_call call = sampled_hold(self, counts);
    /* The estimate needs only to know whether a step fell in this gap. */
    call.coarse_at_start = call.coarse_at_end;
    if (counts->holds.calls_to_skip)
        untimed_leave_out(call.site);
    else
        add_estimate(record, untimed_end_gap(&call, held_ticks, &self->thread->random));
}

void critical_released(struct recorder *self, uintptr_t mutex, uint64_t now_ticks)
{
    mutex_released(self, mutex, now_ticks);
    if (HOLD_LOAD(self->latest_hold->mutex) == mutex)
        sample_hold(self, self->latest_hold, mutex_is_own(self, mutex));
}

void critical_note_step(void)
{
    RECORD({
        struct construct_record *record = HOLD_LOAD(self->untimed_hold.record);
        struct sampled_call call = sampled_hold(self, &record->as_mutex);
        ledger_bring_to_now(self->ledger);
        untimed_note_step(&call);
        add_estimate(record, untimed_take_unreported(call.site));
    });
}
