/* Worksharing constructs, master, reductions, barriers and the waits for tasks. */
#include "libompprof/model/region.h"
#include "libompprof/model/task.h"
#include "libompprof/model/work.h"
#include "libompprof/ompt/address.h"
#include "libompprof/ompt/callbacks.h"
#include "libompprof/ompt/doacross.h"

/* OpenMP 5.0's kinds, which later headers mark as deprecated. */
enum { BARRIER_OF_ANY_KIND = 1, BARRIER_IMPLICIT = 2 };

static enum construct_kind kind_of_work(ompt_work_t kind)
{
    switch (kind) {
    case ompt_work_sections:
        return CONSTRUCT_SECTIONS;
    case ompt_work_single_executor:
    case ompt_work_single_other:
        return CONSTRUCT_SINGLE;
    case ompt_work_workshare:
        return CONSTRUCT_WORKSHARE;
    case ompt_work_distribute:
        return CONSTRUCT_DISTRIBUTE;
    case ompt_work_scope:
        return CONSTRUCT_SCOPE;
    default: /* OpenMP 5.2 has a kind for each schedule */
        return CONSTRUCT_LOOP;
    }
}

static void pass_work(struct recorder *self, enum construct_kind kind,
                      ompt_scope_endpoint_t endpoint, uint64_t pieces, const void *address)
{
    if (endpoint != ompt_scope_begin) {
        work_end(self, clock_ticks());
        return;
    }
    address = user_address(self, address);
    work_begin(self, kind, address, pieces, clock_ticks());
    if (kind == CONSTRUCT_LOOP && UNLIKELY(self->top->record->count == 1))
        doacross_wrap_waits_of(address);
}

void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
             ompt_data_t *task, uint64_t count, const void *address)
{
    (void)parallel, (void)task;
    RECORD({
        if (kind != ompt_work_taskloop)
            pass_work(self, kind_of_work(kind), endpoint, count, address);
        else if (endpoint == ompt_scope_begin)
            taskloop_begin(self, address);
        else
            task_end_creation(self, clock_ticks());
    });
}

void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
               const void *address)
{
    (void)parallel, (void)task;
    RECORD(pass_work(self, CONSTRUCT_MASTER, endpoint, 0, address));
}

void on_reduction(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                  ompt_data_t *task, const void *address)
{
    (void)kind, (void)parallel, (void)task;
    RECORD({
        /* Inside a barrier the runtime gives no address, and a walk of the stack for each step of
         * the reduction would hold up the whole team. */
        if (self->top->kind == FRAME_WAIT && self->top->address)
            address = self->top->address;
        pass_work(self, CONSTRUCT_REDUCTION, endpoint, 0, address);
    });
}

/* libomp 14 has one kind for all implicit barriers. At a region's, it gives a worker no address,
 * and the first thread the region's. */
static bool closes_region(const struct recorder *self, int kind, const void *address)
{
    if (kind != BARRIER_IMPLICIT)
        return kind == ompt_sync_region_barrier_implicit_parallel ||
               kind == ompt_sync_region_barrier_teams;
    const struct frame *region = frame_innermost(self, FRAME_REGION);
    return region &&
           address == (region->region.opened_here ? region->region.team->runtime_address : NULL);
}

static bool closes_work(const struct recorder *self, int kind, uint64_t now_ticks)
{
    if (kind == BARRIER_IMPLICIT || kind == ompt_sync_region_barrier_implicit_workshare)
        return self->last_work.record;
    /* The barrier of a reduction or a copyprivate. */
    return (kind == ompt_sync_region_barrier_implementation || kind == BARRIER_OF_ANY_KIND) &&
           work_has_just_ended(self, now_ticks);
}

static void begin_wait(struct recorder *self, int kind, const void *address)
{
    uint64_t now_ticks = clock_ticks();
    if (kind == ompt_sync_region_taskwait || kind == ompt_sync_region_taskgroup) {
        wait_begin(self,
                   kind == ompt_sync_region_taskwait ? CONSTRUCT_TASKWAIT : CONSTRUCT_TASKGROUP,
                   user_address(self, address), now_ticks);
        return;
    }
    if (UNLIKELY(self->top->kind == FRAME_WORK))
        work_end_unfinished(self, now_ticks);
    if (closes_region(self, kind, address)) {
        region_arrive(self, now_ticks);
    } else if (closes_work(self, kind, now_ticks)) {
        wait_begin_closing_work(self, now_ticks);
        if (address_is_users(address))
            self->top->address = address;
    } else {
        wait_begin(self, CONSTRUCT_BARRIER, user_address(self, address), now_ticks);
    }
}

static void end_wait(struct recorder *self, int kind)
{
    uint64_t now_ticks = clock_ticks();
    untied_end_silent_part(self, NULL, NULL, now_ticks);
    bool closed_work = self->top->kind == FRAME_WAIT && self->top->wait.closes_construct;
    wait_end(self, now_ticks);
    if (kind != ompt_sync_region_barrier_implementation)
        self->last_work.record = NULL;
    else if (closed_work)
        self->last_work.end_ticks = now_ticks; /* a copyprivate has two barriers */
}

void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
             ompt_data_t *task, const void *address)
{
    (void)task;
    /* Only the end of a region's closing barrier has no region, and that comes late on a worker. */
    if (endpoint == ompt_scope_begin)
        RECORD(begin_wait(self, kind, address));
    else if (parallel && kind != ompt_sync_region_barrier_implicit_parallel &&
             kind != ompt_sync_region_barrier_teams)
        RECORD(end_wait(self, kind));
    else if (recorder_of_this_thread())
        region_expect_join(recorder_of_this_thread());
}
