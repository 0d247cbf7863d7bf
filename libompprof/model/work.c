#include "libompprof/model/work.h"

static bool is_worksharing(enum construct_kind kind)
{
    return kind == CONSTRUCT_LOOP || kind == CONSTRUCT_SECTIONS || kind == CONSTRUCT_SINGLE ||
           kind == CONSTRUCT_WORKSHARE;
}

/* Returns how much of the loop's work it took. */
static uint64_t pay_for_scheduling(struct recorder *self, struct construct_record *loop,
                                   uint64_t work_ticks)
{
    struct loop_counts *counts = &loop->as_loop;
    uint64_t ticks = ledger_move(self->ledger, THREAD_USEFUL, THREAD_OPENMP_OVERHEAD,
                                 min_u64(counts->owed_ticks, work_ticks));
    counts->owed_ticks -= ticks;
    counts->scheduling_ticks += ticks;
    loop->estimated = true;
    return ticks;
}

void work_add_scheduling(struct recorder *self, uint64_t ticks, uint64_t now_ticks)
{
    const struct frame *loop = self->top;
    loop->record->as_loop.owed_ticks += ticks;
    ledger_switch(self->ledger, self->ledger->state, recorder_not_before_last(self, now_ticks));
    pay_for_scheduling(self, loop->record,
                       excess_u64(recorder_work_ticks(self), loop->start.work_ticks));
}

static void finish_work(struct recorder *self, const struct frame *frame, struct span span)
{
    if (frame->work.kind == CONSTRUCT_LOOP && UNLIKELY(frame->record->as_loop.owed_ticks))
        span.work_ticks -= pay_for_scheduling(self, frame->record, span.work_ticks);
    construct_close_span(frame->record, span);
    if (is_worksharing(frame->work.kind) || frame->work.kind == CONSTRUCT_SCOPE)
        self->last_work = (struct last_work){frame->record, self->ledger->since_ticks,
                                             frame->work.why, frame->work.kind == CONSTRUCT_SINGLE};
    /* A large team reduces inside a barrier, and that is no waiting. */
    if (self->top->kind == FRAME_WAIT)
        frame_claim(self, frame, span);
}

void work_end_unfinished(struct recorder *self, uint64_t now_ticks)
{
    if (self->top->kind == FRAME_WORK && is_worksharing(self->top->work.kind))
        frame_pop_with(self, finish_work, now_ticks);
}

void work_begin(struct recorder *self, enum construct_kind kind, const void *address,
                uint64_t pieces, uint64_t now_ticks)
{
    if (is_worksharing(kind))
        work_end_unfinished(self, now_ticks);

    struct construct_record *record = construct_at(self, kind, address);
    record->count++;
    record->open_frames++;
    struct frame *frame =
        frame_push(self, FRAME_WORK, finish_work, record, THREAD_USEFUL, now_ticks);
    traced_enter(self, record, &record->label, true);
    bool too_few_pieces =
        kind == CONSTRUCT_SINGLE || (kind == CONSTRUCT_SECTIONS && pieces < self->scope.threads);
    frame->address = address;
    frame->work = (struct work_visit){kind, too_few_pieces ? WAIT_LIMITED : WAIT_IMBALANCE};
}

void work_end(struct recorder *self, uint64_t now_ticks)
{
    struct frame *frame = frame_innermost(self, FRAME_WORK);
    if (frame)
        frames_pop_above(self, frame - 1, now_ticks);
}
