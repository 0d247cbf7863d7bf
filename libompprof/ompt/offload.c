#include "libompprof/ompt/offload.h"

#include "common/core/alternate_stack.h"
#include "common/core/control/control.h"
#include "libompprof/model/helper.h"
#include "libompprof/model/target_task.h"
#include "libompprof/ompt/address.h"
#include "libompprof/ompt/callbacks.h"
#include "libompprof/ompt/task_data.h"

static ompt_set_callback_t set_runtime_callback;
static atomic_bool has_device;

/* A region's data points to one of these if its team is not the program's. */
static char team_of_helpers, team_of_kernel;

static bool is_muted(void)
{
    const struct recorder *self = recorder_of_this_thread();
    return self && self->muting;
}

static void begin_parallel(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                           unsigned threads_asked, int flags, const void *address)
{
    if (is_muted())
        parallel->ptr = &team_of_kernel;
    else
        on_parallel_begin(task, frame, parallel, threads_asked, flags, address);
}

static void pass_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                               ompt_data_t *task, unsigned threads, unsigned index, int flags)
{
    const void *joined =
        endpoint == ompt_scope_begin && index > 0 && parallel ? parallel->ptr : NULL;
    if (joined == &team_of_helpers || joined == &team_of_kernel) {
        task->value = 0;
        RECORD_WITH(recorder_enter_even_muted(ROLE_HELPER), {
            if (joined == &team_of_helpers)
                helper_enlist(self);
            else
                helper_join_kernel(self, clock_ticks());
        });
        return;
    }
    if (joined && is_muted())
        RECORD_EVEN_MUTED(helper_join_program(self));
    on_implicit_task(endpoint, parallel, task, threads, index, flags);
}

/* Without a device, target tasks run on the host, and are waited for like any others. */
static void watch_wait(void)
{
    if (has_device)
        RECORD(target_tasks_watch_wait(self));
}

static void pass_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                      ompt_data_t *parallel, ompt_data_t *task, const void *address)
{
    on_wait(kind, endpoint, parallel, task, address);
    if (endpoint == ompt_scope_begin)
        watch_wait();
}

static struct target_task *target_task_in(const ompt_data_t *task)
{
    return task && (data_of(task) & IS_TARGET) ? pointer_in(data_of(task)) : NULL;
}

/* libomp 14 shows a target task only as untied, so the code that creates it has to tell. Returns
 * whether it is one. */
static bool create_target_task(struct recorder *self, ompt_data_t *task, int flags,
                               const void *given)
{
    if (!(flags & ompt_task_target) && self->top->kind == FRAME_CREATION)
        return false;
    const void *address = user_address_of_target_task(self, given);
    if (!(flags & ompt_task_target) && address == user_address(self, given))
        return false;
    struct target_task *created =
        target_task_create(self, address, task, flags & ompt_task_undeferred);
    task->value = created ? IS_TARGET | (uintptr_t)created : 0;
    return true;
}

static void create_task(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                        int flags, int has_dependences, const void *address)
{
    bool is_target = false;
    if (flags & (ompt_task_target | ompt_task_untied))
        RECORD(is_target = create_target_task(self, task, flags, address));
    if (is_target)
        return;
    on_task_create(parent, frame, task, flags, has_dependences, address);
    if (flags & ompt_task_taskwait)
        watch_wait();
}

static void count_dependences(ompt_data_t *task, const ompt_dependence_t *dependences, int count)
{
    const struct target_task *target = target_task_in(task);
    if (target)
        RECORD(construct_at(self, CONSTRUCT_TASK, target->address)->as_task.dependences += count);
    else
        on_dependences(task, dependences, count);
}

/* Returns whether that was all that the event had to tell. */
static bool schedule_target_task(struct recorder *self, ompt_data_t *prior, bool prior_goes_on,
                                 const ompt_data_t *next)
{
    struct target_task *left = target_task_in(prior), *entered = target_task_in(next);
    if (left && !prior_goes_on) {
        prior->value = 0;
        target_task_complete(self, left, clock_ticks());
    } else if (left && left->kind) {
        /* The runtime will run it again and again, until it finds that the device is done. */
        target_task_leave(self, left, clock_ticks());
    } else if (entered && prior_goes_on && !entered->runner) {
        target_task_begin(self, entered, clock_ticks());
    } else {
        if (prior_goes_on && next && (data_of(next) & IS_EXPLICIT))
            helper_begin_task(self, NULL);
        return false;
    }
    return true;
}

static void schedule_task(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    bool is_done = false, is_switch = status == ompt_task_switch || status == ompt_task_yield;
    bool is_fulfilment = !next && status != ompt_task_complete;
    if (!is_fulfilment && (is_muted() || target_task_in(prior) || target_task_in(next)))
        RECORD_EVEN_MUTED(is_done = schedule_target_task(self, prior, is_switch, next));
    if (!is_done)
        on_task_schedule(prior, status, next);
    if (is_fulfilment)
        return;
    RECORD(helper_end_task(self));
    watch_wait();
}

/* The runtime keeps a bit for each callback in one word, which the lock keeps whole. */
static void replace_callbacks(void *unused)
{
    static const struct callback callbacks[] = {
        CALLBACK(implicit_task, ompt_callback_implicit_task_t, pass_implicit_task),
        CALLBACK(parallel_begin, ompt_callback_parallel_begin_t, begin_parallel),
        CALLBACK(sync_region_wait, ompt_callback_sync_region_t, pass_wait),
        CALLBACK(task_schedule, ompt_callback_task_schedule_t, schedule_task),
        CALLBACK(dependences, ompt_callback_dependences_t, count_dependences),
        CALLBACK(task_create, ompt_callback_task_create_t, create_task),
    };
    (void)unused;
    struct control_lock lock;
    control_lock(&lock);
    for (size_t index = 0; index < COUNT_OF(callbacks); index++)
        set_runtime_callback(callbacks[index].event, callbacks[index].function);
    control_unlock(&lock);
}

static void open_team_of_helpers(ompt_data_t *parallel)
{
    alternate_stack_run(replace_callbacks, NULL);
    parallel->ptr = &team_of_helpers;
    RECORD_WITH(recorder_enter_even_muted(ROLE_HELPER), helper_enlist(self));
}

void offload_prepare(ompt_set_callback_t set_callback)
{
    set_runtime_callback = set_callback;
    on_hidden_helpers = open_team_of_helpers;
}

void offload_note_device(void)
{
    alternate_stack_run(replace_callbacks, NULL);
    has_device = true;
}
