/* Barriers and the waits for tasks. The tasks that a thread runs meanwhile are work, not wait. */
#ifndef MPIPROF_OMPPROF_MODEL_WAIT_H
#define MPIPROF_OMPPROF_MODEL_WAIT_H

#include "common/sources/counters/counters.h"
#include "libompprof/model/frame.h"
#include "libompprof/model/team.h"

/* A construct of its own: a barrier, taskwait, taskgroup or taskloop. */
void wait_begin(struct recorder *self, enum construct_kind kind, const void *address,
                uint64_t now_ticks);

/* A barrier that closes `last_work`, which must have a record. */
void wait_begin_closing_work(struct recorder *self, uint64_t now_ticks);

/* The barrier that closes a region. It ends with the region. */
void wait_begin_closing_team(struct recorder *self, struct construct_record *region,
                             struct team *team, enum wait_class why, uint64_t now_ticks);

/* Between two chunks of an ordered loop. It is no entry of the section. */
void wait_begin_for_turn(struct recorder *self, struct construct_record *ordered,
                         uint64_t now_ticks);

/* Ends the innermost. */
void wait_end(struct recorder *self, uint64_t now_ticks);

/* After a task has ended: the region's work went on until now, if this is its closing barrier. */
ALWAYS_INLINE void wait_note_task_end(struct recorder *self, uint64_t now_ticks)
{
    /* Not after each tiny task, since the whole team writes to that line. */
    enum { LEAST_READS_BETWEEN = 512 };
    struct wait_visit *wait = &self->top->wait;
    if (self->top->kind != FRAME_WAIT || !wait->closes_team ||
        now_ticks - wait->told_team_ticks < LEAST_READS_BETWEEN * clock_traits.read_cost_ticks)
        return;
    wait->told_team_ticks = now_ticks;
    team_note_work(wait->closes_team, now_ticks);
    if (UNLIKELY(counters_are_on))
        counters_end_work();
}

#endif
