/* Divides a site's calls and time among the stacks that they came by. */
#ifndef MPIPROF_BACKEND_CALL_STACKS_H
#define MPIPROF_BACKEND_CALL_STACKS_H

#include "common/core/thread.h"
#include "common/sources/mpi/rows.h"

/* After a timed call, if stacks are taken. The untimed calls before it go to the same stack. */
void call_stacks_add(struct thread *thread, struct mpi_site_record *site, uint64_t ticks);

#endif
