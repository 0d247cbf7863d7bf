#include "libompprof/model/traced.h"

#include "common/sources/trace/events.h"

void traced_enter_now(struct recorder *self, const void *key, const struct site_label *label,
                      bool counts)
{
    uint64_t site = trace_site_of(self->tracer, TRACED_OPENMP, label);
    trace_enter(self->tracer, key, site | self->ledger->state | (counts ? SITE_COUNTS : 0),
                self->ledger->since_ticks);
}

/* At the end of the run, the constructs of a thread that may still be writing events are ended on a
 * copy of its ledger. In the trace they stay open. */
void traced_leave_now(struct recorder *self, const void *key)
{
    if (self->ledger == &self->thread->record->ledger)
        trace_leave(self->tracer, key, self->ledger->since_ticks);
}
