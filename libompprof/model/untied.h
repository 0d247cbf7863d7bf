/* An untied task runs in parts, on any threads, and one of them, not always the last to run it,
 * learns that it is complete. This sums its parts, so that it counts as one run. */
#ifndef MPIPROF_OMPPROF_MODEL_UNTIED_H
#define MPIPROF_OMPPROF_MODEL_UNTIED_H

#include "libompprof/model/recorder.h"

struct untied_task {
    const void *address;
    _Atomic uint64_t run_ticks;
    _Atomic uint64_t completed_ticks; /* UINT64_MAX until then */
    _Atomic uint32_t users;           /* its parts in progress, and one until it is complete */
    struct untied_task *next_spare;
};

/* NULL when out of memory. */
struct untied_task *untied_create(struct recorder *self, const void *address);

void untied_begin_part(struct untied_task *task);

/* Whichever call of these two is the last counts the run, and frees the task. */
void untied_end_part(struct recorder *self, struct untied_task *task,
                     struct construct_record *record, uint64_t run_ticks);
void untied_complete(struct recorder *self, struct untied_task *task, uint64_t now_ticks);

#endif
