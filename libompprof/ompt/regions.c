/* Parallel regions and leagues. */
#include "libompprof/model/region.h"
#include "libompprof/ompt/address.h"
#include "libompprof/ompt/callbacks.h"

void (*on_hidden_helpers)(ompt_data_t *parallel);

/* libomp runs each team of a league inside a region of its own making. */
static bool is_runtimes_own(const struct recorder *self, const void *address)
{
    return !address && self->top->kind == FRAME_REGION &&
           self->top->region.team->kind == CONSTRUCT_TEAMS;
}

ALWAYS_INLINE struct team *open_region(struct recorder *self, int flags, const void *given,
                                       const void *users)
{
    enum construct_kind kind = flags & ompt_parallel_league ? CONSTRUCT_TEAMS : CONSTRUCT_PARALLEL;
    struct team *team = region_open(self, kind, users, clock_ticks());
    if (team)
        team->runtime_address = given;
    return team;
}

/* libomp makes its hidden helpers by opening a region on a new thread. */
COLD static void begin_without_place(ompt_data_t *parallel, int flags, const void *address)
{
    if (address && !recorder_of_this_thread() && address_thread_is_runtimes()) {
        on_hidden_helpers(parallel);
        return;
    }
    RECORD({
        if (!is_runtimes_own(self, address))
            parallel->ptr = open_region(self, flags, address, address_from_stack(self, address));
    });
}

void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                       unsigned threads_asked, int flags, const void *address)
{
    (void)task, (void)frame, (void)threads_asked;
    parallel->ptr = NULL;
    if (LIKELY(address_is_users(address)))
        RECORD(parallel->ptr = open_region(self, flags, address, address));
    else
        begin_without_place(parallel, flags, address);
}

void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *address)
{
    (void)parallel, (void)task;
    RECORD({
        if ((flags & ompt_parallel_league) || !is_runtimes_own(self, address))
            region_close(self, clock_ticks());
    });
}

/* A thread's initial task does not tell yet whether it is the first hidden helper. */
COLD static struct recorder *enter_slowly(const struct team *joined)
{
    if (!joined && !recorder_of_this_thread() && address_thread_is_runtimes())
        return NULL;
    return recorder_enter_slowly(joined ? ROLE_OPENMP : ROLE_APPLICATION);
}

/* The ends of implicit tasks are of no use: a worker's comes only with its next region. */
void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                      unsigned threads, unsigned index, int flags)
{
    (void)flags;
    if (endpoint != ompt_scope_begin)
        return;
    /* The runtime reuses an implicit task's data, and this tells it from an explicit task's. */
    task->value = 0;
    struct recorder *self = recorder_of_this_thread();
    struct team *joined = index > 0 && parallel ? parallel->ptr : NULL;
    if (UNLIKELY(!self || !recorder_passes_gate(self)))
        self = enter_slowly(joined);
    if (!self)
        return;
    if (UNLIKELY(joined && !self->record->order))
        region_note_order(self, joined, index);
    if (region_is_starting(self))
        region_start_body(self, threads, clock_ticks());
    else if (joined)
        region_join(self, joined, threads, clock_ticks());
    recorder_leave(self);
}
