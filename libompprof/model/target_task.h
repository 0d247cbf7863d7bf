/* The tasks of `target nowait` and of asynchronous memory routines, and the waits for them.
 *
 * No runtime says what a taskwait or a barrier is waiting for. So a thread that has such tasks
 * outstanding waits in THREAD_OFFLOAD. Afterwards, it keeps there only the time in which a device
 * served a task that ended within the wait, and charges that to the task's place. */
#ifndef MPIPROF_OMPPROF_MODEL_TARGET_TASK_H
#define MPIPROF_OMPPROF_MODEL_TARGET_TASK_H

#include "common/sources/regions/path.h"
#include "libompprof/model/target.h"

/* Never freed: its creator uses it again. */
struct target_task {
    const void *address;
    const void *identity; /* the runtime's name for it */
    struct recorder *creator;
    const struct named_path *named_path; /* of its creation; or NULL */
    const struct recorder *runner;       /* NULL until it has begun */
    enum target_kind kind;               /* these two are of its first use of a device */
    uint64_t begin_ticks;
    uint64_t left_ticks; /* when its last use of one returned */
    uint64_t end_ticks;
    struct target_task *next;
};

/* NULL when out of memory. */
struct target_task *target_task_create(struct recorder *self, const void *address,
                                       const void *identity, bool undeferred);

void target_task_begin(struct recorder *self, struct target_task *task, uint64_t now_ticks);

/* The one whose body the thread is in, outside any construct; or NULL. */
struct target_task *target_task_current(const struct recorder *self);

static inline void target_task_note_device(struct target_task *task, enum target_kind kind,
                                           uint64_t now_ticks)
{
    if (task->kind)
        return;
    task->kind = kind;
    task->begin_ticks = now_ticks;
}

/* Its body has returned, though the device may still be at work. */
void target_task_leave(struct recorder *self, struct target_task *task, uint64_t now_ticks);

/* On any thread, whether or not it began. The task is then no longer the caller's. */
void target_task_complete(struct recorder *self, struct target_task *task, uint64_t now_ticks);

/* Call when the thread may have begun a wait, or come back to one. */
void target_tasks_watch_wait(struct recorder *self);

#endif
