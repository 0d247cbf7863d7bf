/* Threads that the runtime keeps for itself: libomp's hidden helpers, which run target tasks, and
 * the workers on which a device runs its kernels. Their idle time is not the program's loss. */
#ifndef MPIPROF_OMPPROF_MODEL_HELPER_H
#define MPIPROF_OMPPROF_MODEL_HELPER_H

#include "common/sources/regions/path.h"
#include "libompprof/model/frame.h"

/* Makes the thread a hidden helper for good. It is muted but for the tasks that it runs. */
void helper_enlist(struct recorder *self);

/* These two do nothing on any other thread, nor inside another task. `named_path` may be NULL. */
void helper_begin_task(struct recorder *self, const struct named_path *named_path);
void helper_end_task(struct recorder *self);

/* On a worker, as it joins a kernel's team. It is muted until it joins one of the program's. */
void helper_join_kernel(struct recorder *self, uint64_t now_ticks);
void helper_join_program(struct recorder *self);

#endif
