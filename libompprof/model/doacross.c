#include "libompprof/model/doacross.h"

void doacross_begin_timed(const void *address)
{
    RECORD(mutex_request(self, CONSTRUCT_ORDERED, address, false,
                         ledger_clock_for_sample(self->ledger)));
}

static struct sampled_call sampled_wait(const struct recorder *self,
                                        struct construct_record *record)
{
    struct mutex_counts *counts = &record->as_mutex;
    uint64_t coarse_now = coarse_clock_read();
    return (struct sampled_call){&counts->holds,
                                 &counts->hold_sampled_timing,
                                 self->ledger,
                                 THREAD_OPENMP_WAIT,
                                 self->untimed_wait.record ? self->untimed_wait.coarse_at_start
                                                           : coarse_now,
                                 coarse_now};
}

static void add_estimate(struct recorder *self, struct construct_record *record, uint64_t ticks)
{
    record->time_ticks += ticks;
    record->entry_wait_ticks += ticks;
    self->record->totals.waited_ticks[WAIT_SYNCHRONISATION] += ticks;
}

static void end_untimed(struct recorder *self, struct construct_record *record)
{
    struct sampled_call call = sampled_wait(self, record);
    ledger_bring_to_now(self->ledger);
    untimed_note_step(&call);
    add_estimate(self, record, untimed_take_unreported(call.site));
}

static void end_timed(struct recorder *self, struct construct_record *record)
{
    uint64_t wait_ticks = mutex_end_wait(self, clock_ticks());
    struct sampled_call call = sampled_wait(self, record);
    call.timing->calls++;
    add_estimate(self, record, untimed_end_gap(&call, wait_ticks, &self->thread->random));
}

void doacross_end_slowly(void)
{
    RECORD({
        if (self->untimed_wait.record)
            end_untimed(self, self->untimed_wait.record);
        else if (self->request.record && self->request.blocks)
            end_timed(self, self->request.record);
    });
    recorder_of_this_thread()->untimed_wait.record = NULL;
}
