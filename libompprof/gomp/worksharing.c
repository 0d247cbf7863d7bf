/* Wraps loops, sections, single and barriers. */
#include "libompprof/gomp/doacross.h"
#include "libompprof/gomp/wrapper.h"
#include "libompprof/model/mutex.h"
#include "libompprof/model/wait.h"
#include "libompprof/model/work.h"

#include <string.h>

static void begin(enum construct_kind kind, const void *return_address, word sections)
{
    RECORD({
        work_begin(self, kind, return_address, (uint32_t)sections, clock_ticks());
        gomp_place_by_body(self->top->record, return_address);
    });
}

/* Returns whether a wait began. */
static bool reach_closing_barrier(struct recorder *self, uint64_t now_ticks)
{
    self->last_work.record = NULL;
    work_end(self, now_ticks);
    if (self->last_work.record)
        wait_begin_closing_work(self, now_ticks);
    return self->last_work.record;
}

static void leave_barrier(struct recorder *self)
{
    if (self->top->kind == FRAME_WAIT)
        wait_end(self, clock_ticks());
    self->last_work.record = NULL;
}

/* libgomp is not told where a single's body ends. It is taken to last until the next barrier,
 * worksharing construct or end of the region, which is too long after a nowait. */
static void begin_single(struct recorder *self, const void *return_address, bool runs_body)
{
    uint64_t now_ticks = clock_ticks();
    work_begin(self, CONSTRUCT_SINGLE, return_address, 1, now_ticks);
    gomp_place_by_body(self->top->record, return_address);
    if (runs_body)
        self->top->record->estimated = true;
    else
        work_end(self, clock_ticks());
}

/* With copyprivate, the other threads wait for the values, and then all meet at a plain barrier. */
static void wait_for_copy(struct recorder *self, uint64_t since_ticks)
{
    uint64_t now_ticks = clock_ticks();
    if (reach_closing_barrier(self, since_ticks))
        wait_end(self, now_ticks);
    self->last_work.end_ticks = now_ticks;
}

static void begin_copying_single(struct recorder *self, const void *return_address, bool runs_body,
                                 uint64_t since_ticks)
{
    work_begin(self, CONSTRUCT_SINGLE, return_address, 1, since_ticks);
    if (!runs_body)
        wait_for_copy(self, since_ticks);
}

/* One entry serves for explicit barriers and for those that close a single or a static loop. */
static void reach_barrier(struct recorder *self, const void *return_address)
{
    uint64_t now_ticks = clock_ticks();
    if (work_is_open(self, CONSTRUCT_SINGLE))
        work_end(self, now_ticks);
    if (work_has_just_ended(self, now_ticks) && self->last_work.is_single)
        wait_begin_closing_work(self, now_ticks);
    else
        wait_begin(self, CONSTRUCT_BARRIER, gomp_address(self, return_address), now_ticks);
}

/* A chunk ends only in its turn, whether or not it came to an ordered section. Until the thread has
 * been in one, the wait has the loop's place. */
static void wait_for_turn(struct recorder *self)
{
    if (!work_is_open(self, CONSTRUCT_LOOP))
        return;
    const struct frame *loop = self->top;
    const struct hold *hold = self->latest_hold;
    struct construct_record *ordered = HOLD_LOAD(hold->record);
    if (!ordered || HOLD_LOAD(hold->acquired_ticks) < loop->start.ticks ||
        strcmp(ordered->label.name, "ordered") != 0) {
        ordered = construct_at(self, CONSTRUCT_ORDERED, loop->address);
        gomp_place_by_body(ordered, loop->address);
    }
    wait_begin_for_turn(self, ordered, clock_ticks());
}

#define WRAP_LOOP(call)                                                                            \
    begin(CONSTRUCT_LOOP, RETURN_ADDRESS, 0);                                                      \
    call
#define WRAP_DOACROSS_LOOP(call)                                                                   \
    gomp_doacross_expect((uint32_t)w0);                                                            \
    WRAP_LOOP(call)
#define WRAP_ORDERED_NEXT(call)                                                                    \
    RECORD(wait_for_turn(self));                                                                   \
    call;                                                                                          \
    RECORD(leave_barrier(self))
#define WRAP_SECTIONS(call)                                                                        \
    begin(CONSTRUCT_SECTIONS, RETURN_ADDRESS, w0);                                                 \
    call
#define WRAP_WORK_END(call)                                                                        \
    RECORD(reach_closing_barrier(self, clock_ticks()));                                            \
    call;                                                                                          \
    RECORD(leave_barrier(self))
#define WRAP_WORK_END_NOWAIT(call)                                                                 \
    call;                                                                                          \
    RECORD(work_end(self, clock_ticks()))

#define WRAP_SINGLE(call)                                                                          \
    call;                                                                                          \
    RECORD(begin_single(self, RETURN_ADDRESS, (uint8_t)result))
#define WRAP_SINGLE_COPY(call)                                                                     \
    uint64_t since_ticks = clock_ticks();                                                          \
    call;                                                                                          \
    RECORD(begin_copying_single(self, RETURN_ADDRESS, !result, since_ticks))
#define WRAP_SINGLE_COPY_END(call)                                                                 \
    uint64_t since_ticks = clock_ticks();                                                          \
    call;                                                                                          \
    RECORD(wait_for_copy(self, since_ticks))

#define WRAP_BARRIER(call)                                                                         \
    RECORD(reach_barrier(self, RETURN_ADDRESS));                                                   \
    call;                                                                                          \
    RECORD(leave_barrier(self))

GOMP_WORK_ENTRIES(DEFINE_WRAPPER)
