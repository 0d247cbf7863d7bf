/* Constructs that have a body and block nobody on entry: worksharing, master and reductions. */
#ifndef MPIPROF_OMPPROF_MODEL_WORK_H
#define MPIPROF_OMPPROF_MODEL_WORK_H

#include "libompprof/model/frame.h"

/* `pieces` is the number of sections, and means nothing for the other kinds. */
void work_begin(struct recorder *self, enum construct_kind kind, const void *address,
                uint64_t pieces, uint64_t now_ticks);

/* Ends the innermost. */
void work_end(struct recorder *self, uint64_t now_ticks);

/* At a barrier or a worksharing construct, which cannot lie inside another: ends one whose end was
 * not shown, because it was cancelled or is a single. */
void work_end_unfinished(struct recorder *self, uint64_t now_ticks);

/* Moves the time that a sample stands for from the open loop's work to overhead. What this
 * execution is too short for is taken from the next ones. Async-signal-safe. */
void work_add_scheduling(struct recorder *self, uint64_t ticks, uint64_t now_ticks);

ALWAYS_INLINE bool work_is_open(const struct recorder *self, enum construct_kind kind)
{
    return self->top->kind == FRAME_WORK && self->top->work.kind == kind;
}

/* Whether a worksharing construct ended so lately that the thread can have done nothing since. */
ALWAYS_INLINE bool work_has_just_ended(const struct recorder *self, uint64_t now_ticks)
{
    enum { MOST_READS_BETWEEN = 4096 };
    return self->last_work.record && excess_u64(now_ticks, self->last_work.end_ticks) <
                                         MOST_READS_BETWEEN * clock_traits.read_cost_ticks;
}

#endif
