/* What the tool keeps in a task's OMPT data: a pointer and some flags. An implicit task's is 0. */
#ifndef MPIPROF_OMPPROF_OMPT_TASK_DATA_H
#define MPIPROF_OMPPROF_OMPT_TASK_DATA_H

#include "common/core/site.h"

#include <omp-tools.h>

#define POINTER_BITS ((UINT64_C(1) << SITE_ADDRESS_BITS) - 1)
#define IS_EXPLICIT (UINT64_C(1) << 63) /* the pointer is its creation address */
#define IS_UNTIED (UINT64_C(1) << 62)
#define HAS_BEGUN (UINT64_C(1) << 61) /* untied: the pointer is now to its struct untied_task */
#define WAS_FULFILLED (UINT64_C(1) << 60)
#define OF_TASKLOOP (UINT64_C(1) << 59)
#define IS_TARGET (UINT64_C(1) << 58) /* the pointer is to its struct target_task */

/* Any thread may fulfil a task's event meanwhile. */
static inline uint64_t data_of(const ompt_data_t *task)
{
    return __atomic_load_n(&task->value, __ATOMIC_RELAXED);
}

static inline void *pointer_in(uint64_t data)
{
    return (void *)(uintptr_t)(data & POINTER_BITS);
}

#endif
