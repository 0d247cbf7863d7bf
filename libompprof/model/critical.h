/* Critical sections, and the atomics that take a lock. Their holds get sampled timing while the
 * mutex is one thread's own: from its first use, or after that thread has entered many times in a
 * row with no wait, until another thread asks for it. An entry that goes untimed is only counted.
 *
 * A function that takes no recorder is a whole event. */
#ifndef MPIPROF_OMPPROF_MODEL_CRITICAL_H
#define MPIPROF_OMPPROF_MODEL_CRITICAL_H

#include "common/core/untimed.h"
#include "libompprof/model/mutex.h"

/* False if the entry must be timed, and critical_request() must follow. It makes no call. */
ALWAYS_INLINE bool critical_request_untimed(enum construct_kind kind, const void *address,
                                            uintptr_t mutex)
{
    struct recorder *self = recorder_of_this_thread();
    if (!self || !mutex_is_own(self, mutex) || UNLIKELY(!recorder_passes_gate(self)))
        return false;
    struct untimed_hold *hold = &self->untimed_hold;
    struct construct_record *record = construct_known(self, kind, address);
    bool is_skipped = LIKELY(record && !self->open_holds && !hold->is_open) &&
                      timing_skips_call(&record->as_mutex.holds);
    if (LIKELY(is_skipped)) {
        record->count++;
        record->estimated = true;
        self->request.record = NULL;
        HOLD_STORE(hold->mutex, mutex);
        HOLD_STORE(hold->record, record);
        hold->coarse_at_start = coarse_clock_read();
        hold->is_open = true;
    }
    recorder_leave(self);
    return is_skipped;
}

void critical_request(struct recorder *self, enum construct_kind kind, const void *address,
                      uintptr_t mutex);

/* For the functions below. */
void critical_acquired_slowly(uintptr_t mutex);
void critical_note_step(void);

ALWAYS_INLINE bool critical_is_untimed(const struct recorder *self, uintptr_t mutex)
{
    return self && self->untimed_hold.is_open && HOLD_LOAD(self->untimed_hold.mutex) == mutex;
}

ALWAYS_INLINE void critical_acquired(uintptr_t mutex)
{
    const struct recorder *self = recorder_of_this_thread();
    if (UNLIKELY(!self || self->request.record || !mutex_is_own(self, mutex)))
        critical_acquired_slowly(mutex);
}

/* For a release where critical_is_untimed() holds. */
ALWAYS_INLINE void critical_released_untimed(struct recorder *self)
{
    self->untimed_hold.is_open = false;
    if (UNLIKELY(coarse_clock_read() != self->untimed_hold.coarse_at_start))
        critical_note_step();
}

/* For any other. */
void critical_released(struct recorder *self, uintptr_t mutex, uint64_t now_ticks);

#endif
