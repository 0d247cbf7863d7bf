/* Explicit tasks. A task's OMPT data is its creation address and some flags, so it needs no memory
 * of ours. */
#include "libompprof/model/task.h"
#include "libompprof/model/untied.h"
#include "libompprof/ompt/address.h"
#include "libompprof/ompt/callbacks.h"
#include "libompprof/ompt/task_data.h"

/* What libomp gives as the address of every taskloop and of its tasks. */
static const void *_Atomic taskloop_in_runtime;

static const void *address_in(uint64_t data)
{
    return data & HAS_BEGUN ? ((struct untied_task *)pointer_in(data))->address : pointer_in(data);
}

void taskloop_begin(struct recorder *self, const void *address)
{
    if (!address_is_users(address) && address != taskloop_in_runtime)
        taskloop_in_runtime = address;
    address = user_address(self, address);
    struct construct_record *tasks = construct_at(self, CONSTRUCT_TASK, address);
    struct construct_record *taskloop = construct_at(self, CONSTRUCT_TASKLOOP, address);
    task_begin_creation(self, tasks, taskloop, address, ledger_clock_for_sample(self->ledger));
}

/* libomp has tasks of its own create the parts of a large taskloop. They look like the loop's. */
static bool is_splitting_taskloop(const struct frame *creator, const void *address)
{
    return creator->kind == FRAME_TASK && address &&
           (address == taskloop_in_runtime || address == creator->address) &&
           (data_of(creator->task.identity) & OF_TASKLOOP);
}

static void count_taskloop_task(struct recorder *self, bool undeferred, bool untied)
{
    struct frame *creator = self->top;
    if (creator->kind == FRAME_TASK && !creator->task.only_splits) {
        /* The first takes the place of the splitting task, which was counted as one. */
        creator->task.only_splits = true;
        creator->record->as_task.untied += untied;
        return;
    }
    task_count(self, creator->address, undeferred, untied)->as_task.timed_creations++;
}

/* Returns the task's data. */
static uint64_t create_task(struct recorder *self, int flags, const void *address)
{
    bool undeferred = flags & ompt_task_undeferred, untied = flags & ompt_task_untied;
    uint64_t data = IS_EXPLICIT | (untied ? IS_UNTIED : 0);
    if (UNLIKELY(self->top->kind == FRAME_CREATION || is_splitting_taskloop(self->top, address))) {
        count_taskloop_task(self, undeferred, untied);
        return data | OF_TASKLOOP | (uintptr_t)self->top->address;
    }
    address = user_address(self, address);
    struct construct_record *task = task_count(self, address, undeferred, untied);
    if (UNLIKELY(task_wants_sample(self, task)))
        task_sample_creation(self, task, clock_ticks());
    return data | (uintptr_t)address;
}

void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task, int flags,
                    int has_dependences, const void *address)
{
    (void)parent, (void)frame, (void)has_dependences;
    /* A wait for dependences is shown as a task, whose data libomp expects to stay 0. */
    if (UNLIKELY(flags & ompt_task_taskwait))
        RECORD(wait_begin(self, CONSTRUCT_TASKWAIT, user_address(self, address), clock_ticks()));
    else if (flags & ompt_task_explicit)
        RECORD(task->value = create_task(self, flags, address));
}

void on_dependences(ompt_data_t *task, const ompt_dependence_t *dependences, int count)
{
    (void)dependences;
    uint64_t data = data_of(task);
    if (data & IS_EXPLICIT)
        RECORD(construct_at(self, CONSTRUCT_TASK, address_in(data))->as_task.dependences += count);
}

static void start_task(struct recorder *self, ompt_data_t *task, uint64_t now_ticks)
{
    uint64_t data = data_of(task);
    if (UNLIKELY((data & (IS_UNTIED | HAS_BEGUN)) == IS_UNTIED)) {
        struct untied_task *untied = untied_create(self, pointer_in(data));
        if (!untied)
            return;
        uint64_t change = ((data & POINTER_BITS) ^ (uintptr_t)untied) | HAS_BEGUN;
        data = __atomic_xor_fetch(&task->value, change, __ATOMIC_RELAXED);
    }
    task_begin(self, address_in(data), task, data & HAS_BEGUN ? pointer_in(data) : NULL, now_ticks);
}

/* Whether the thread's untied task is giving way to the task that ran it, not to a new one. */
static bool ends_part(const struct recorder *self, const ompt_data_t *prior,
                      const ompt_data_t *next)
{
    const struct frame *frame =
        data_of(prior) & IS_UNTIED ? frame_innermost(self, FRAME_TASK) : NULL;
    if (!frame || frame->task.identity != prior)
        return false;
    if (next == prior || !(data_of(next) & IS_EXPLICIT))
        return true;
    for (frame--; frame->kind != FRAME_TASK && frame->kind != FRAME_ROOT;)
        frame--;
    return frame->kind == FRAME_TASK && frame->task.identity == next;
}

void untied_end_silent_part(struct recorder *self, const ompt_data_t *prior,
                            const ompt_data_t *next, uint64_t now_ticks)
{
    const struct frame *top = self->top;
    if (UNLIKELY(top->kind == FRAME_TASK && top->task.untied) && top->task.identity != prior &&
        top->task.identity != next)
        task_end(self, top->task.identity, min_u64(top->task.untied->completed_ticks, now_ticks));
}

static void finish_task(struct recorder *self, ompt_data_t *task, bool detaches, uint64_t now_ticks)
{
    uint64_t data = data_of(task);
    if (UNLIKELY(detaches || (data & WAS_FULFILLED)))
        construct_at(self, CONSTRUCT_TASK, address_in(data))->as_task.detached++;
    task_end(self, task, now_ticks);
    if (UNLIKELY(data & HAS_BEGUN))
        untied_complete(self, pointer_in(data), now_ticks);
}

static void schedule(struct recorder *self, ompt_data_t *prior, ompt_task_status_t status,
                     ompt_data_t *next)
{
    uint64_t now_ticks = clock_ticks();
    if (prior != next)
        untied_end_silent_part(self, prior, next, now_ticks);
    if (status == ompt_task_switch || status == ompt_task_yield) {
        if (ends_part(self, prior, next))
            task_end(self, prior, now_ticks);
        else if (data_of(next) & IS_EXPLICIT)
            start_task(self, next, now_ticks);
    } else if (status == ompt_taskwait_complete) {
        wait_end(self, now_ticks);
    } else if (data_of(prior) & IS_EXPLICIT) {
        finish_task(self, prior, status == ompt_task_detach, now_ticks);
    }
}

NOT_INLINE static void schedule_timed(ompt_data_t *prior, ompt_task_status_t status,
                                      ompt_data_t *next)
{
    /* A fulfilment comes from any thread, and switches nothing. In a cancelled taskgroup, libomp
     * shows one as a cancellation with no next task. */
    if (UNLIKELY(status == ompt_task_early_fulfill))
        __atomic_or_fetch(&prior->value, WAS_FULFILLED, __ATOMIC_RELAXED);
    else if (next || status == ompt_taskwait_complete || status == ompt_task_complete)
        RECORD(schedule(self, prior, status, next));
}

static bool is_plain(const ompt_data_t *task)
{
    return task && (data_of(task) & ~POINTER_BITS) == IS_EXPLICIT;
}

void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    bool is_untimed = status == ompt_task_complete
                          ? is_plain(prior) && record_end_of_tiny_task(prior)
                          : status == ompt_task_switch && is_plain(next) &&
                                record_start_of_tiny_task(pointer_in(data_of(next)), next);
    if (!is_untimed)
        schedule_timed(prior, status, next);
}
