#include "libompprof/model/wait.h"

ALWAYS_INLINE void finish_wait(struct recorder *self, const struct frame *frame, struct span span)
{
    struct construct_record *record = frame->record;
    uint64_t blocked_ticks = frame_claim(self, frame, span).ticks;
    self->record->totals.waited_ticks[frame->wait.why] += blocked_ticks;
    *(frame->wait.closes_construct ? &record->closing_wait_ticks : &record->entry_wait_ticks) +=
        blocked_ticks;
    /* Waits for tasks nest without limit, so their time leaves out the tasks that they run. */
    if (frame->wait.why == WAIT_SYNCHRONISATION)
        record->time_ticks += blocked_ticks;
    else
        construct_close_span(record, span);
}

ALWAYS_INLINE struct frame *push_wait(struct recorder *self, struct construct_record *record,
                                      struct wait_visit wait, bool counts, uint64_t now_ticks)
{
    record->open_frames += wait.why != WAIT_SYNCHRONISATION;
    struct frame *frame =
        frame_push(self, FRAME_WAIT, finish_wait, record, THREAD_OPENMP_WAIT, now_ticks);
    frame->wait = wait;
    traced_enter(self, record, &record->label, counts);
    return frame;
}

void wait_begin(struct recorder *self, enum construct_kind kind, const void *address,
                uint64_t now_ticks)
{
    struct construct_record *record = construct_at(self, kind, address);
    record->count++;
    enum wait_class why = kind == CONSTRUCT_BARRIER ? WAIT_IMBALANCE : WAIT_SYNCHRONISATION;
    push_wait(self, record, (struct wait_visit){.why = why}, true, now_ticks)->address = address;
}

void wait_begin_closing_work(struct recorder *self, uint64_t now_ticks)
{
    push_wait(self, self->last_work.record,
              (struct wait_visit){.why = self->last_work.why, .closes_construct = true}, false,
              now_ticks);
}

void wait_begin_closing_team(struct recorder *self, struct construct_record *region,
                             struct team *team, enum wait_class why, uint64_t now_ticks)
{
    push_wait(self, region, (struct wait_visit){why, true, team, now_ticks}, false, now_ticks);
}

void wait_begin_for_turn(struct recorder *self, struct construct_record *ordered,
                         uint64_t now_ticks)
{
    push_wait(self, ordered, (struct wait_visit){.why = WAIT_SYNCHRONISATION}, false, now_ticks);
}

COLD static void end_wait_slowly(struct recorder *self, uint64_t now_ticks)
{
    struct frame *frame = frame_innermost(self, FRAME_WAIT);
    if (frame)
        frames_pop_above(self, frame - 1, now_ticks);
}

void wait_end(struct recorder *self, uint64_t now_ticks)
{
    if (LIKELY(self->top->finish == finish_wait))
        frame_pop_with(self, finish_wait, now_ticks);
    else
        end_wait_slowly(self, now_ticks);
}
