/* Adds constructs to the trace, if there is one. */
#ifndef MPIPROF_OMPPROF_MODEL_TRACED_H
#define MPIPROF_OMPPROF_MODEL_TRACED_H

#include "libompprof/model/recorder.h"

/* For the two below. */
void traced_enter_now(struct recorder *self, const void *key, const struct site_label *label,
                      bool counts);
void traced_leave_now(struct recorder *self, const void *key);

/* Each takes the time and the state from the ledger, which has just switched. */
ALWAYS_INLINE void traced_enter(struct recorder *self, const void *key,
                                const struct site_label *label, bool counts)
{
    if (UNLIKELY(self->tracer))
        traced_enter_now(self, key, label, counts);
}

ALWAYS_INLINE void traced_leave(struct recorder *self, const void *key)
{
    if (UNLIKELY(self->tracer))
        traced_leave_now(self, key);
}

#endif
