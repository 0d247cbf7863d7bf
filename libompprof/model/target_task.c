#include "libompprof/model/target_task.h"

#include "common/sources/regions/region.h"
#include "libompprof/model/helper.h"
#include "libompprof/model/task.h"

#include <errno.h>
#include <stdlib.h>

/* Makes the finished tasks spare. Charges them with up to `most_ticks` of a wait, from its end
 * backwards, so that each moment goes to the last task to finish of those that ran then. Returns
 * how much it charged. */
static uint64_t collect(struct recorder *self, uint64_t since_ticks, uint64_t until_ticks,
                        uint64_t most_ticks)
{
    struct target_tasks *tasks = &self->target_tasks;
    uint64_t charged_ticks = 0;
    for (struct target_task *task = atomic_exchange(&tasks->finished, NULL), *next; task;
         task = next) {
        uint64_t begin_ticks = max_u64(task->begin_ticks, since_ticks);
        uint64_t ticks = min_u64(excess_u64(min_u64(task->end_ticks, until_ticks), begin_ticks),
                                 most_ticks - charged_ticks);
        if (ticks && task->kind && task->runner != self) {
            target_at(self, task->kind, task->address)->counts.wait_ticks += ticks;
            charged_ticks += ticks;
            until_ticks = begin_ticks;
        }
        next = task->next;
        task->next = tasks->spare;
        tasks->spare = task;
        tasks->uncollected--;
    }
    return charged_ticks;
}

static void collect_outside_waits(struct recorder *self)
{
    if (!self->target_tasks.open_waits && self->target_tasks.finished)
        collect(self, 0, 0, 0);
}

static struct target_task *take_spare(struct recorder *self)
{
    collect_outside_waits(self);
    struct target_task *task = self->target_tasks.spare;
    if (task) {
        self->target_tasks.spare = task->next;
        return task;
    }
    int program_errno = errno;
    task = malloc(sizeof *task);
    errno = program_errno;
    if (!task)
        recorder_run_out_of_memory(self);
    return task;
}

struct target_task *target_task_create(struct recorder *self, const void *address,
                                       const void *identity, bool undeferred)
{
    struct target_task *task = take_spare(self);
    if (!task)
        return NULL;
    const struct named_region *named = named_region_current(self->thread);
    *task = (struct target_task){address, identity, self, .named_path = named ? named->path : NULL};
    self->target_tasks.uncollected++;
    task_count(self, address, undeferred, false);
    return task;
}

void target_task_begin(struct recorder *self, struct target_task *task, uint64_t now_ticks)
{
    helper_begin_task(self, task->named_path);
    task->runner = self;
    self->target_tasks.running = task;
    task_begin(self, task->address, task->identity, NULL, now_ticks);
}

struct target_task *target_task_current(const struct recorder *self)
{
    struct target_task *task = self->target_tasks.running;
    return task && self->top->kind == FRAME_TASK && self->top->task.identity == task->identity
               ? task
               : NULL;
}

void target_task_leave(struct recorder *self, struct target_task *task, uint64_t now_ticks)
{
    if (self->target_tasks.running == task) {
        self->target_tasks.running = NULL;
        task->left_ticks = self->ledger->since_ticks;
    }
    task_end(self, task->identity, now_ticks);
}

void target_task_complete(struct recorder *self, struct target_task *task, uint64_t now_ticks)
{
    target_task_leave(self, task, now_ticks);
    /* An asynchronous device went on working after the body had returned. */
    if (task->kind && task->left_ticks && now_ticks > task->left_ticks) {
        helper_begin_task(self, task->named_path);
        target_at(self, task->kind, task->address)->counts.time_ticks +=
            now_ticks - task->left_ticks;
    }
    task->end_ticks = now_ticks;
    struct target_task *_Atomic *finished = &task->creator->target_tasks.finished;
    task->next = *finished;
    while (!atomic_compare_exchange_weak(finished, &task->next, task))
        continue;
}

static void finish_device_wait(struct recorder *self, const struct frame *frame, struct span span)
{
    /* A reset moves the frame's start. */
    const struct device_wait_visit *visit = &frame->device_wait;
    uint64_t since_ticks = max_u64(visit->since_ticks, frame->start.ticks);
    uint64_t end_ticks = frame->start.ticks + span.ticks;
    uint64_t in_tasks_ticks =
        self->claimed_ticks - max_u64(visit->claimed_ticks, frame->claimed_at_start.ticks);
    uint64_t blocked_ticks = excess_u64(end_ticks, since_ticks + in_tasks_ticks);
    uint64_t device_ticks = collect(self, since_ticks, end_ticks, blocked_ticks);
    self->target_tasks.open_waits--;

    ledger_move(self->ledger, THREAD_OFFLOAD, THREAD_OPENMP_WAIT, blocked_ticks - device_ticks);
    span.work_ticks = excess_u64(span.work_ticks, blocked_ticks - device_ticks);
    self->claimed_ticks += device_ticks;
    self->claimed_work_ticks += device_ticks;
    if (visit->wait.why == WAIT_SYNCHRONISATION)
        construct_add_span(frame->record, (struct span){device_ticks, device_ticks});
    visit->finish_wait(self, frame, span);
}

void target_tasks_watch_wait(struct recorder *self)
{
    struct frame *frame = self->top;
    if (frame->kind != FRAME_WAIT || frame->finish == finish_device_wait)
        return;
    collect_outside_waits(self);
    if (!self->target_tasks.uncollected)
        return;
    self->target_tasks.open_waits++;
    frame->device_wait.finish_wait = frame->finish;
    frame->device_wait.since_ticks = self->ledger->since_ticks;
    frame->device_wait.claimed_ticks = self->claimed_ticks;
    frame->finish = finish_device_wait;
    ledger_switch(self->ledger, THREAD_OFFLOAD, self->ledger->since_ticks);
}
