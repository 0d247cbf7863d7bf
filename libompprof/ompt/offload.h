/* What offloading changes in the host's events: target tasks, the waits for them, hidden helpers,
 * and the teams of kernels. These callbacks take the place of the usual ones only once a device or
 * a helper is seen, so other programs pay nothing for them. */
#ifndef MPIPROF_OMPPROF_OMPT_OFFLOAD_H
#define MPIPROF_OMPPROF_OMPT_OFFLOAD_H

#include <omp-tools.h>

void offload_prepare(ompt_set_callback_t set_callback);

/* Call outside any event, before a device's first is recorded. */
void offload_note_device(void);

#endif
