/* The wait of `ordered depend(sink:)` for an earlier iteration. One that is met already costs the
 * runtime less than a clock read, so these get sampled timing. */
#ifndef MPIPROF_OMPPROF_MODEL_DOACROSS_H
#define MPIPROF_OMPPROF_MODEL_DOACROSS_H

#include "common/core/untimed.h"
#include "libompprof/model/mutex.h"

/* Begins a wait that need not be timed, or returns false. It makes no call, so a wrapper's
 * arguments stay in their registers. */
ALWAYS_INLINE bool doacross_begin_untimed(const void *address)
{
    struct recorder *self = recorder_of_this_thread();
    if (UNLIKELY(!self || !recorder_passes_gate(self)))
        return false;
    struct construct_record *record =
        site_find(self->thread, RECORD_CONSTRUCT, construct_key(self, CONSTRUCT_ORDERED, address));
    bool is_skipped = LIKELY(record) && timing_skips_call(&record->as_mutex.holds);
    if (LIKELY(is_skipped)) {
        record->count++;
        record->estimated = true;
        self->untimed_wait = (struct untimed_wait){record, coarse_clock_read()};
    }
    recorder_leave(self);
    return is_skipped;
}

/* Must follow if that returned false. */
COLD void doacross_begin_timed(const void *address);

/* For a wait that was timed, or during which the coarse clock moved. */
void doacross_end_slowly(void);

ALWAYS_INLINE void doacross_end(void)
{
    struct recorder *self = recorder_of_this_thread();
    if (LIKELY(self && self->untimed_wait.record &&
               coarse_clock_read() == self->untimed_wait.coarse_at_start))
        self->untimed_wait.record = NULL;
    else if (self)
        doacross_end_slowly();
}

#endif
