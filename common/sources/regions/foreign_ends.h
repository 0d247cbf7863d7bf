/* The ends of visits that come from another thread. Only the owner may change its visits, so an end
 * waits here for its next begin or end, with what its ledger held at the time. */
#ifndef MPIPROF_SOURCES_REGIONS_FOREIGN_ENDS_H
#define MPIPROF_SOURCES_REGIONS_FOREIGN_ENDS_H

#include "common/sources/regions/region.h"

/* On any thread: the owner's visit of this key ends now. */
void foreign_end_post(struct thread *owner, uint64_t key);

/* On the owner: hands over each end that waits, oldest first, with the ledger's totals for it. */
void foreign_ends_take(struct thread *thread,
                       void (*take)(struct thread *thread, uint64_t key, const uint64_t *ticks));

/* As the run ends, for a thread that has not come back for its ends: it is in no region from the
 * first of them on. */
void foreign_ends_stop_region(struct thread *owner);

#endif
