/* The stack of constructs that a thread is inside. A frame puts the ledger into its state, and
 * restores the outer one when it is popped.
 *
 * Waits, tasks and the runtime's own work interrupt each other: a barrier runs a task, which waits
 * for another. Their frames are exclusive: each claims only the time that none above it did. */
#ifndef MPIPROF_OMPPROF_MODEL_FRAME_H
#define MPIPROF_OMPPROF_MODEL_FRAME_H

#include "libompprof/model/construct.h"
#include "libompprof/model/traced.h"

enum frame_kind {
    FRAME_ROOT,
    FRAME_REGION,
    FRAME_WORK,
    FRAME_WAIT,
    FRAME_TASK,
    FRAME_CREATION,
    FRAME_TARGET,
};

struct span {
    uint64_t ticks;
    uint64_t work_ticks;
};

/* Adds a frame's figures to its record. The frame is off the stack, and the ledger is at its end.
 */
typedef void frame_finisher(struct recorder *self, const struct frame *frame, struct span span);

struct region_visit {
    struct team *team;
    struct scope outer_scope;
    bool opened_here;
    bool in_body;
    struct region_states at_start;
    uint64_t waited_at_start_ticks[WAIT_CLASS_COUNT];
};

struct work_visit {
    enum construct_kind kind;
    enum wait_class why; /* threads wait at its closing barrier */
};

struct wait_visit {
    enum wait_class why;
    bool closes_construct;
    struct team *closes_team; /* or NULL */
    uint64_t told_team_ticks;
};

/* A wait that may turn out to be for a device; see target_task.h. */
struct device_wait_visit {
    struct wait_visit wait;
    frame_finisher *finish_wait;
    uint64_t since_ticks;
    uint64_t claimed_ticks; /* at that moment */
};

struct target_visit {
    struct target_record *record;
    enum muting outer_muting;
    bool ends_with_operation;
    uint32_t open_operations;
    uint64_t operation_since_ticks;
};

struct task_visit {
    const void *identity;       /* the runtime's name for it */
    struct untied_task *untied; /* NULL for a task that runs in one piece */
    bool only_splits;           /* it is the runtime's, and creates part of a taskloop's tasks */
    bool is_sample;             /* it could have gone untimed; see tiny_task.h */
};

struct frame {
    enum frame_kind kind;
    enum thread_state outer_state;
    frame_finisher *finish;
    struct construct_record *record;
    const void *address;
    struct span start; /* the clock, and the thread's work */
    struct span claimed_at_start;
    struct construct_record *sampled_task; /* whose creation began an interval that is still open */
    uint64_t sampled_since_ticks;
    union {
        struct region_visit region;
        struct work_visit work;
        struct wait_visit wait;
        struct device_wait_visit device_wait;
        struct target_visit target;
        struct task_visit task;
        struct construct_record *taskloop; /* that a creation frame stands for, or NULL */
    };
};

bool frames_init(struct recorder *self);

/* Makes room above the top frame; frames may move. If memory has run out it drops the top frame
 * instead, and the recorder is broken. */
COLD void frames_grow(struct recorder *self);

/* The caller fills in the frame's member of the union. */
ALWAYS_INLINE struct frame *frame_push(struct recorder *self, enum frame_kind kind,
                                       frame_finisher *finish, struct construct_record *record,
                                       enum thread_state state, uint64_t now_ticks)
{
    if (UNLIKELY(self->top == self->last_frame))
        frames_grow(self);
    now_ticks = recorder_not_before_last(self, now_ticks);
    struct frame *frame = ++self->top;
    frame->kind = kind;
    frame->finish = finish;
    frame->record = record;
    frame->address = frame[-1].address;
    frame->outer_state = ledger_switch(self->ledger, state, now_ticks);
    frame->start.ticks = now_ticks;
    frame->start.work_ticks = recorder_work_ticks(self);
    frame->claimed_at_start.ticks = self->claimed_ticks;
    frame->claimed_at_start.work_ticks = self->claimed_work_ticks;
    frame->sampled_task = NULL;
    return frame;
}

/* Pops the top frame, whose finisher a hot path names so that it is inlined. */
ALWAYS_INLINE void frame_pop_with(struct recorder *self, frame_finisher *finish, uint64_t now_ticks)
{
    now_ticks = recorder_not_before_last(self, now_ticks);
    const struct frame *frame = self->top--;
    ledger_switch(self->ledger, frame->outer_state, now_ticks);
    if (UNLIKELY(self->tracer) && frame->kind != FRAME_CREATION)
        traced_leave_now(self, frame->record);
    /* Work can shrink: the estimate for untimed MPI calls is taken out of it. */
    finish(self, frame,
           (struct span){now_ticks - frame->start.ticks,
                         excess_u64(recorder_work_ticks(self), frame->start.work_ticks)});
}

ALWAYS_INLINE void frame_pop(struct recorder *self, uint64_t now_ticks)
{
    frame_pop_with(self, self->top->finish, now_ticks);
}

ALWAYS_INLINE void frames_pop_above(struct recorder *self, const struct frame *frame,
                                    uint64_t now_ticks)
{
    while (self->top > frame)
        frame_pop(self, now_ticks);
}

/* The innermost frame of a kind, but none outside the innermost region. NULL if there is none. */
ALWAYS_INLINE struct frame *frame_innermost(const struct recorder *self, enum frame_kind kind)
{
    struct frame *frame = self->top;
    while (frame->kind != kind && frame->kind != FRAME_REGION && frame->kind != FRAME_ROOT)
        frame--;
    return frame->kind == kind ? frame : NULL;
}

/* For an exclusive frame's finisher: the part of its span that is its own. */
ALWAYS_INLINE struct span frame_claim(struct recorder *self, const struct frame *frame,
                                      struct span span)
{
    struct span own = {
        excess_u64(span.ticks, self->claimed_ticks - frame->claimed_at_start.ticks),
        excess_u64(span.work_ticks, self->claimed_work_ticks - frame->claimed_at_start.work_ticks)};
    self->claimed_ticks += own.ticks;
    self->claimed_work_ticks += own.work_ticks;
    return own;
}

ALWAYS_INLINE void construct_add_span(struct construct_record *record, struct span span)
{
    record->time_ticks += span.ticks;
    record->work_ticks += span.work_ticks;
}

/* Matches an increase of `open_frames`. In a recursion, only the outermost span is added. */
ALWAYS_INLINE bool construct_close_span(struct construct_record *record, struct span span)
{
    if (--record->open_frames > 0)
        return false;
    construct_add_span(record, span);
    return true;
}

#endif
