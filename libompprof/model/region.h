/* Parallel regions and leagues of teams. Every thread's visit runs from the moment the region is
 * opened to the moment it is closed:
 *
 *     opened --start-up-- body --closing barrier-- last arrival --shut-down-- closed
 *
 * For the last arrival a cache line must go round the team. In a very hot region it is therefore
 * timed at intervals, and otherwise taken to lie the last timed shut-down before the close. */
#ifndef MPIPROF_OMPPROF_MODEL_REGION_H
#define MPIPROF_OMPPROF_MODEL_REGION_H

#include "libompprof/model/frame.h"
#include "libompprof/model/team.h"

/* On the thread that meets the construct. NULL when out of memory. */
struct team *region_open(struct recorder *self, enum construct_kind kind, const void *address,
                         uint64_t now_ticks);

/* Whether the thread has opened a region, and has yet to start its body. */
ALWAYS_INLINE bool region_is_starting(const struct recorder *self)
{
    return self->top->kind == FRAME_REGION && !self->top->region.in_body;
}

/* On the thread that opened the region. */
void region_start_body(struct recorder *self, uint32_t threads, uint64_t now_ticks);

/* For a thread that may be about to join: fetches what that will read, while it asks the runtime.
 */
ALWAYS_INLINE void region_expect_join(const struct recorder *self)
{
    const struct team *last = atomic_load_explicit(&self->worker_of, memory_order_relaxed);
    if (last) {
        __builtin_prefetch(last->following);
        __builtin_prefetch(team_end_of(last));
    }
}

/* On each other thread, as it starts the body. */
void region_join(struct recorder *self, struct team *team, uint32_t threads, uint64_t now_ticks);

/* At a worker's first region: notes its OpenMP thread number, by which the report orders threads.
 */
ALWAYS_INLINE void region_note_order(struct recorder *self, const struct team *team,
                                     uint32_t number)
{
    enum { FIRST_NESTED_ORDER = 1 << 24 };
    self->record->order = number + (team->nested ? FIRST_NESTED_ORDER : 0);
}

/* On every thread, at the closing barrier. */
void region_arrive(struct recorder *self, uint64_t now_ticks);

/* On the thread that opened the region. */
void region_close(struct recorder *self, uint64_t now_ticks);

/* Ends a worker's visit, if it is on one, at the time when the region was closed: it has been idle
 * since. No runtime tells a worker then. `now_ticks` serves if the region is still open. */
void region_leave_as_worker(struct recorder *self, uint64_t now_ticks);

/* The same for another thread, under recorders_pause(), if its region has ended. It then sleeps in
 * the runtime, so that nothing else writes its ledger. */
void region_release_if_ended(struct recorder *other, uint64_t now_ticks);

#endif
