#include "libompprof/model/recorder.h"

#include "common/core/source.h"
#include "libompprof/model/frame.h"
#include "libompprof/model/named.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

_Atomic enum gate recorder_gate;

static struct recorder *_Atomic first_recorder;
static _Atomic uint32_t recorder_count;

void recorder_run_out_of_memory(struct recorder *self)
{
    if (self)
        self->broken = true;
    source_note("openmp", SOURCE_TRUNCATED, "memory ran out, so some constructs were not counted");
}

struct recorder *recorder_create(struct thread *thread)
{
    /* Whole cache lines, so that no two threads write to one. */
    size_t bytes = (sizeof(struct recorder) / CACHE_LINE_BYTES + 1) * CACHE_LINE_BYTES;
    struct recorder *self = aligned_alloc(CACHE_LINE_BYTES, bytes);
    if (!self)
        return NULL;
    *self = (struct recorder){
        .thread = thread,
        .ledger = &thread->record->ledger,
        .record = thread_add_record(thread, RECORD_OPENMP_THREAD, 1, sizeof *self->record),
        .scope = {.threads = 1},
        .latest_hold = self->holds,
    };
    table_init(&self->tail_calls);
    if (!self->record || !frames_init(self)) {
        free(self);
        return NULL;
    }
    named_init(self);
    self->next = first_recorder;
    while (!atomic_compare_exchange_weak(&first_recorder, &self->next, self))
        ;
    recorder_count++;
    return self;
}

static struct recorder *attach_recorder(struct thread *thread)
{
    int program_errno = errno;
    struct recorder *self = recorder_create(thread);
    errno = program_errno;
    if (!self) {
        recorder_run_out_of_memory(NULL);
        return NULL;
    }
    thread->openmp = self;
    return self;
}

struct recorder *recorder_enter_slowly(enum thread_role role)
{
    struct thread *thread = thread_attach(role);
    if (!thread)
        return NULL;
    struct recorder *self = thread->openmp ? thread->openmp : attach_recorder(thread);
    while (self && !recorder_passes_gate(self)) {
        recorder_leave(self);
        if (self->broken || recorder_gate == GATE_CLOSED)
            return NULL;
        while (recorder_gate == GATE_PAUSED)
            sched_yield();
    }
    return self;
}

struct recorder *recorders_first(void)
{
    return first_recorder;
}

uint32_t recorders_count(void)
{
    return recorder_count;
}

void recorders_pause(void)
{
    /* Events pay for no memory fence. In its place, the first pause outlasts by far the time that
     * a core can keep its store to `busy` from the others. The wait is bounded because a signal
     * handler may have called exit() in the middle of an event. */
    enum { PAUSE_NS = 50000, MOST_PAUSES = 2000 };
    recorder_gate = GATE_PAUSED;
    bool any_busy = true;
    for (int pause = 0; any_busy && pause < MOST_PAUSES; pause++) {
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
        any_busy = false;
        for (struct recorder *other = first_recorder; other; other = other->next)
            any_busy |= other->busy;
    }
}
