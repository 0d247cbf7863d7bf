/* Sampled timing for the runs of tiny tasks. It serves those that the runtime runs at once, in the
 * body of a region, as it does while its queue is full. The thread is at work before and after, so
 * its ledger needs no switch, and only the task's own row is an estimate.
 *
 * An untimed task has no frame. Any event inside it first gives it one, and from then on all tasks
 * of that place are timed. */
#ifndef MPIPROF_OMPPROF_MODEL_TINY_TASK_H
#define MPIPROF_OMPPROF_MODEL_TINY_TASK_H

#include "common/core/untimed.h"
#include "libompprof/model/frame.h"

/* For a record's `tiny_task`. */
enum { ALWAYS_TIMED = UINT8_MAX };

/* Whether a task that starts now may go untimed, or else stand for those that do. */
ALWAYS_INLINE bool tiny_task_has_place(const struct recorder *self)
{
    const struct frame *top = self->top;
    return (top->kind == FRAME_REGION || top->kind == FRAME_WORK) && !top->sampled_task;
}

/* Starts a task that is not untied. False if it must be timed. It makes no call. */
ALWAYS_INLINE bool tiny_task_begin(struct recorder *self, const void *address, const void *identity)
{
    if (UNLIKELY(!tiny_task_has_place(self)))
        return false;
    struct construct_record *record = construct_known(self, CONSTRUCT_TASK, address);
    unsigned index = (record ? record->tiny_task : 0) - 1U;
    if (UNLIKELY(index >= MOST_TINY_TASKS || !timing_skips_call(&self->tiny_tasks[index].runs)))
        return false;
    self->untimed_task = (struct untimed_task){record, address, identity, coarse_clock_read()};
    return true;
}

/* Adds what the coarse clock's steps show of the untimed task so far. */
COLD void tiny_task_note_step(struct recorder *self);

ALWAYS_INLINE void tiny_task_end(struct recorder *self)
{
    struct untimed_task *task = &self->untimed_task;
    if (UNLIKELY(coarse_clock_read() != task->coarse_at_start))
        tiny_task_note_step(self);
    task->record->as_task.runs++;
    task->record->runs_estimated = true;
    task->record = NULL;
}

/* Follows the end of a timed run that had such a place. */
void tiny_task_sample(struct recorder *self, struct construct_record *record, struct span own);

/* When the profile is stopped or reset: no estimate may span that. */
void tiny_tasks_restart(struct recorder *self);

#endif
