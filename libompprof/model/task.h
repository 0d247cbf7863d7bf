/* Explicit tasks, counted by the place that creates them. A task's run time leaves out its waits
 * for other tasks, and the tasks that its thread runs meanwhile. Nothing is kept for a task that
 * is not running, unless it is untied and has begun. */
#ifndef MPIPROF_OMPPROF_MODEL_TASK_H
#define MPIPROF_OMPPROF_MODEL_TASK_H

#include "common/core/untimed.h"
#include "libompprof/model/tiny_task.h"
#include "libompprof/model/untied.h"
#include "libompprof/model/wait.h"

ALWAYS_INLINE void task_count_in(struct construct_record *record, bool undeferred, bool untied)
{
    record->count++;
    if (UNLIKELY(undeferred | untied)) {
        record->as_task.undeferred += undeferred;
        record->as_task.untied += untied;
    }
}

/* Counts a new task, and returns the record for its other properties. */
ALWAYS_INLINE struct construct_record *task_count(struct recorder *self, const void *address,
                                                  bool undeferred, bool untied)
{
    struct construct_record *record = construct_again(self, CONSTRUCT_TASK, address);
    task_count_in(record, undeferred, untied);
    return record;
}

/* For a runtime that shows only the moment of a creation: now and then takes the interval to the
 * next creation, less the tasks run meanwhile, as an upper bound on the cost of one. */
void task_sample_creation(struct recorder *self, struct construct_record *task, uint64_t now_ticks);

ALWAYS_INLINE bool task_wants_sample(const struct recorder *self,
                                     const struct construct_record *task)
{
    enum { FIRST_TASKS_PER_SAMPLE = 16, TASKS_PER_SAMPLE = 256, FIRST_TASKS = 4096 };
    return self->top->sampled_task || task->count % TASKS_PER_SAMPLE == 1 ||
           (task->count < FIRST_TASKS && task->count % FIRST_TASKS_PER_SAMPLE == 1);
}

/* For a runtime that shows all of a creation: whether this one of a very hot place goes untimed. */
ALWAYS_INLINE bool task_skips_creation(struct construct_record *task)
{
    return timing_skips_call(&task->as_task.creations);
}

/* Starts a stretch in which the runtime creates tasks from one place. `taskloop` is the record of
 * that construct, whose tasks the caller adds to `timed_creations`; NULL for one task. */
void task_begin_creation(struct recorder *self, struct construct_record *task,
                         struct construct_record *taskloop, const void *address,
                         uint64_t now_ticks);
void task_end_creation(struct recorder *self, uint64_t now_ticks);

ALWAYS_INLINE void task_add_run(struct construct_record *record, struct span own)
{
    construct_add_span(record, own);
    task_count_run(record, own.ticks);
}

/* For the functions below. */
frame_finisher task_finish;
void task_end_slowly(struct recorder *self, const void *identity, uint64_t now_ticks);

ALWAYS_INLINE void task_finish_plain(struct recorder *self, const struct frame *frame,
                                     struct span span)
{
    struct span own = frame_claim(self, frame, span);
    task_add_run(frame->record, own);
    if (frame->task.is_sample)
        tiny_task_sample(self, frame->record, own);
}

/* Starts a task, or a part of an untied one. `untied` may be NULL. */
ALWAYS_INLINE void task_begin(struct recorder *self, const void *address, const void *identity,
                              struct untied_task *untied, uint64_t now_ticks)
{
    bool is_sample = tiny_task_has_place(self);
    struct frame *frame =
        frame_push(self, FRAME_TASK, task_finish, construct_again(self, CONSTRUCT_TASK, address),
                   THREAD_USEFUL, now_ticks);
    frame->address = address;
    frame->task = (struct task_visit){identity, untied, .is_sample = is_sample};
    traced_enter(self, frame->record, &frame->record->label, !untied || !untied->run_ticks);
    if (UNLIKELY(untied))
        untied_begin_part(untied);
}

/* Gives the thread's untimed task a frame. */
COLD void task_time_from(struct recorder *self, uint64_t now_ticks);

/* Ends the task, or the part, if the thread is running it. */
ALWAYS_INLINE void task_end(struct recorder *self, const void *identity, uint64_t now_ticks)
{
    const struct frame *top = self->top;
    if (UNLIKELY(top->kind != FRAME_TASK || top->task.identity != identity || top->task.untied ||
                 top->task.only_splits)) {
        task_end_slowly(self, identity, now_ticks);
        return;
    }
    frame_pop_with(self, task_finish_plain, now_ticks);
    wait_note_task_end(self, now_ticks);
}

#endif
