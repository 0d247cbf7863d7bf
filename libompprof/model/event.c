#include "libompprof/model/event.h"

#include "common/base/memory.h"
#include "common/sources/regions/region.h"
#include "libompprof/model/named.h"
#include "libompprof/model/task.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

static void follow_region_switch(void)
{
    if (SOURCE_DATA(this_thread, openmp))
        RECORD_EVEN_MUTED(named_swap_constructs(self));
}

struct recorder *recorder_create(struct thread *thread)
{
    struct recorder *self = memory_own_lines(sizeof *self);
    if (!self)
        return NULL;
    *self = (struct recorder){
        .is_held = true,
        .thread = thread,
        .ledger = &thread->record->ledger,
        .tracer = SOURCE_DATA(thread, trace),
        .record = thread_add_record(thread, RECORD_OPENMP_THREAD, 1, sizeof *self->record),
        .scope = {.threads = 1},
        .named_region = thread->named_region,
        .latest_hold = self->holds,
    };
    table_init(&self->tail_calls);
    table_init(&self->other_constructs);
    table_init(&self->target_tasks.directives);
    if (!self->record || !frames_init(self)) {
        free(self);
        return NULL;
    }
    named_region_hooks.after_switch = follow_region_switch;
    recorders_add(self);
    return self;
}

static struct recorder *attach_recorder(struct thread *thread)
{
    int program_errno = errno;
    struct recorder *self = recorder_create(thread);
    errno = program_errno;
    if (!self) {
        recorder_run_out_of_memory(NULL);
        return NULL;
    }
    SOURCE_DATA(thread, openmp) = self;
    return self;
}

/* The hold is lifted before the gate is read, so that a pause which begins later sets it again. */
static bool wait_at_gate(struct recorder *self)
{
    for (;;) {
        recorder_leave(self);
        while (recorder_gate == GATE_PAUSED)
            sched_yield();
        if (self->broken || recorder_gate == GATE_CLOSED)
            return false;
        self->busy = true;
        if (!self->muting)
            self->is_held = false;
        if (recorder_gate == GATE_OPEN)
            return true;
        self->is_held = true;
    }
}

struct recorder *recorder_enter_even_muted(enum thread_role role)
{
    struct recorder *self = recorder_of_this_thread();
    if (self && recorder_passes_gate(self))
        return self;
    struct thread *thread = thread_attach(role);
    if (!thread)
        return NULL;
    self = SOURCE_DATA(thread, openmp) ? SOURCE_DATA(thread, openmp) : attach_recorder(thread);
    if (!self || !wait_at_gate(self))
        return NULL;
    if (self->untimed_task.record)
        task_time_from(self, clock_ticks());
    return self;
}

struct recorder *recorder_enter_slowly(enum thread_role role)
{
    const struct recorder *self = recorder_of_this_thread();
    return self && self->muting ? NULL : recorder_enter_even_muted(role);
}
