/* Puts what a thread's ledger has gained into the bins. */
#ifndef MPIPROF_SOURCES_TIMELINE_STATES_H
#define MPIPROF_SOURCES_TIMELINE_STATES_H

#include "common/sources/timeline/bins.h"

static inline enum thread_group group_of(const struct thread_record *thread)
{
    if (thread->number == 0)
        return GROUP_MAIN;
    return __atomic_load_n(&thread->role, __ATOMIC_RELAXED) == ROLE_OPENMP ? GROUP_WORKERS
                                                                           : GROUP_OTHERS;
}

/* `totals` are the ledger's at `now_ticks`. What is new in them is spread evenly over the time
 * since the last call, which `binned` keeps. Time that has left a state since then is moved in the
 * latest bins that have it. */
void states_add(struct bins *bins, const struct thread_record *thread, struct binned_states *binned,
                const uint64_t totals[THREAD_STATE_COUNT], uint64_t now_ticks)
    CORE_SYMBOL(states_add);

#endif
