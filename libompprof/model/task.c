#include "libompprof/model/task.h"

static void add_sample(struct construct_record *task, uint64_t interval_ticks)
{
    task->estimated = true;
    task->as_task.timed_creations++;
    task->as_task.creation_ticks += interval_ticks;
}

void task_sample_creation(struct recorder *self, struct construct_record *task, uint64_t now_ticks)
{
    /* A longer interval holds the program's own work. */
    enum { MOST_READS_BETWEEN = 256 };
    struct frame *creator = self->top;
    uint64_t own_ticks = now_ticks - self->claimed_ticks;
    if (!creator->sampled_task) {
        creator->sampled_task = task;
        creator->sampled_since_ticks = own_ticks;
        return;
    }
    uint64_t interval_ticks = own_ticks - creator->sampled_since_ticks;
    if (interval_ticks < MOST_READS_BETWEEN * clock_traits.read_cost_ticks) {
        add_sample(task, interval_ticks);
        if (creator->sampled_task != task)
            add_sample(creator->sampled_task, interval_ticks);
    }
    creator->sampled_task = NULL;
}

static void sample_creations(struct recorder *self, struct construct_record *task,
                             uint64_t own_ticks)
{
    struct task_counts *counts = &task->as_task;
    struct timing *timing = &counts->creations;
    timing->calls++;
    timing_add(timing, own_ticks);
    /* No steps are noted, since an untimed creation may also run its task. */
    struct sampled_call call = {timing, &counts->creation_sampled_timing, self->ledger,
                                .state = THREAD_OPENMP_OVERHEAD};
    if (!timing_is_exact)
        counts->creation_ticks += untimed_end_gap(&call, own_ticks, &self->thread->random);
    counts->timed_creations = timing->calls;
    task->estimated = timing->timed_calls < timing->calls;
}

ALWAYS_INLINE void finish_creation(struct recorder *self, const struct frame *frame,
                                   struct span span)
{
    uint64_t own_ticks = frame_claim(self, frame, span).ticks;
    frame->record->as_task.creation_ticks += own_ticks;
    if (frame->taskloop)
        frame->taskloop->time_ticks += own_ticks;
    else
        sample_creations(self, frame->record, own_ticks);
}

void task_begin_creation(struct recorder *self, struct construct_record *task,
                         struct construct_record *taskloop, const void *address, uint64_t now_ticks)
{
    if (taskloop)
        taskloop->count++;
    struct frame *frame =
        frame_push(self, FRAME_CREATION, finish_creation, task, THREAD_OPENMP_OVERHEAD, now_ticks);
    frame->address = address;
    frame->taskloop = taskloop;
}

void task_end_creation(struct recorder *self, uint64_t now_ticks)
{
    struct frame *frame = frame_innermost(self, FRAME_CREATION);
    if (!frame)
        return;
    frames_pop_above(self, frame, now_ticks);
    frame_pop_with(self, finish_creation, now_ticks);
}

void task_finish(struct recorder *self, const struct frame *frame, struct span span)
{
    struct span own = frame_claim(self, frame, span);
    if (frame->task.only_splits) {
        frame->record->as_task.creation_ticks += own.ticks;
        ledger_move(self->ledger, THREAD_USEFUL, THREAD_OPENMP_OVERHEAD, own.work_ticks);
        self->claimed_work_ticks -= own.work_ticks;
    } else if (frame->task.untied) {
        construct_add_span(frame->record, own);
        untied_end_part(self, frame->task.untied, frame->record, own.ticks);
    } else {
        task_add_run(frame->record, own);
    }
}

void task_time_from(struct recorder *self, uint64_t now_ticks)
{
    struct untimed_task task = self->untimed_task;
    if (coarse_clock_read() != task.coarse_at_start)
        tiny_task_note_step(self);
    task.record->tiny_task = ALWAYS_TIMED;
    task.record->runs_estimated = true;
    self->untimed_task.record = NULL;
    task_begin(self, task.address, task.identity, NULL, now_ticks);
}

void task_end_slowly(struct recorder *self, const void *identity, uint64_t now_ticks)
{
    struct frame *frame = frame_innermost(self, FRAME_TASK);
    if (!frame || frame->task.identity != identity)
        return;
    frames_pop_above(self, frame - 1, now_ticks);
    wait_note_task_end(self, now_ticks);
}
