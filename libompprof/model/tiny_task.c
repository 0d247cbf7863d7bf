#include "libompprof/model/tiny_task.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Timing a longer task adds a few per cent at most. */
enum { MOST_READS_OF_TINY = 128 };

/* The state is large, so it is kept only for the few places that need it. NULL for any other. */
static struct tiny_task *state_of(struct recorder *self, struct construct_record *record,
                                  bool is_tiny)
{
    enum { LEAST_RUNS = 256 };
    if (!record->tiny_task && is_tiny && record->as_task.runs >= LEAST_RUNS) {
        int program_errno = errno;
        if (!self->tiny_tasks)
            self->tiny_tasks = calloc(MOST_TINY_TASKS, sizeof *self->tiny_tasks);
        errno = program_errno;
        bool has_room = self->tiny_tasks && self->tiny_task_count < MOST_TINY_TASKS;
        record->tiny_task = has_room ? ++self->tiny_task_count : ALWAYS_TIMED;
    }
    unsigned index = record->tiny_task - 1U;
    return index < MOST_TINY_TASKS ? &self->tiny_tasks[index] : NULL;
}

static struct sampled_call sampled_run(const struct recorder *self, struct tiny_task *task)
{
    uint64_t coarse_now = coarse_clock_read();
    return (struct sampled_call){.timing = &task->runs,
                                 .site = &task->sampled_timing,
                                 .ledger = self->ledger,
                                 .state = THREAD_USEFUL,
                                 .coarse_at_start = coarse_now,
                                 .coarse_at_end = coarse_now};
}

static void add_estimate(struct recorder *self, struct construct_record *record, uint64_t ticks)
{
    construct_add_span(record, (struct span){ticks, ticks});
    self->claimed_ticks += ticks;
    self->claimed_work_ticks += ticks;
}

void tiny_task_note_step(struct recorder *self)
{
    struct construct_record *record = self->untimed_task.record;
    struct sampled_call call = sampled_run(self, &self->tiny_tasks[record->tiny_task - 1]);
    call.coarse_at_start = self->untimed_task.coarse_at_start;
    ledger_bring_to_now(self->ledger);
    untimed_note_step(&call);
    uint64_t ticks = untimed_take_unreported(call.site);
    add_estimate(self, record, ticks);
    /* The estimate may stand for many runs, but this one lasted from its first step to its last. */
    uint64_t steps = coarse_clock_steps(call.coarse_at_start, call.coarse_at_end);
    record->as_task.most_run_ticks =
        max_u64(record->as_task.most_run_ticks,
                steps > 1 ? min_u64(ticks, steps * coarse_clock.step_ticks) : 0);
}

void tiny_task_sample(struct recorder *self, struct construct_record *record, struct span own)
{
    /* One price serves for time and work. */
    bool is_tiny = own.ticks < MOST_READS_OF_TINY * clock_traits.read_cost_ticks &&
                   own.work_ticks == own.ticks && !clock_is_halted();
    struct tiny_task *task =
        timing_is_exact || self->tracer ? NULL : state_of(self, record, is_tiny);
    if (!task || (!is_tiny && task->runs.calls == task->sampled_timing.calls_accounted))
        return;
    struct sampled_call call = sampled_run(self, task);
    task->runs.calls++;
    add_estimate(self, record, untimed_end_gap(&call, own.work_ticks, &self->thread->random));
    if (!is_tiny)
        task->runs.calls_to_skip = 0;
}

void tiny_tasks_restart(struct recorder *self)
{
    if (self->tiny_tasks)
        memset(self->tiny_tasks, 0, MOST_TINY_TASKS * sizeof *self->tiny_tasks);
}
