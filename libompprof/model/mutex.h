/* Critical sections, locks, ordered sections and atomics: the wait to enter, and the time held. A
 * mutex is named by any number but 0 that is the same on all threads. */
#ifndef MPIPROF_OMPPROF_MODEL_MUTEX_H
#define MPIPROF_OMPPROF_MODEL_MUTEX_H

#include "libompprof/model/construct.h"

/* With `may_fail`, mutex_acquired() need not follow, and the ledger learns of the wait only then.
 */
void mutex_request(struct recorder *self, enum construct_kind kind, const void *address,
                   bool may_fail, uint64_t now_ticks);

/* Also for a nestable lock that the thread holds already. */
void mutex_acquired(struct recorder *self, uintptr_t mutex, uint64_t now_ticks);

void mutex_released(struct recorder *self, uintptr_t mutex, uint64_t now_ticks);

/* At the end of the run: counts the wait and the holds that are in progress. */
void mutexes_finish(struct recorder *self, uint64_t now_ticks);

#endif
