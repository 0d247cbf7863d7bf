/* Finds where a mutex was held while a thread waited for it. Holders write only to their own
 * recorders, so a waiter has to search them all. To keep that cheap, it searches only after waiting
 * about a hundred times as long as a search takes. It then shares all that waiting among the holds
 * that overlap its latest wait. */
#ifndef MPIPROF_OMPPROF_MODEL_HOLDER_H
#define MPIPROF_OMPPROF_MODEL_HOLDER_H

#include "libompprof/model/recorder.h"

ALWAYS_INLINE bool wait_is_contended(uint64_t wait_ticks)
{
    enum { MOST_READS_UNCONTENDED = 16 };
    return wait_ticks > MOST_READS_UNCONTENDED * clock_traits.read_cost_ticks;
}

/* For a contended wait that ended at the ledger's last switch. */
void holders_charge(struct recorder *self, struct construct_record *waiter, uintptr_t mutex,
                    uint64_t wait_ticks);

#endif
