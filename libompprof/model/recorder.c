#include "libompprof/model/recorder.h"

#include "common/core/source.h"

_Atomic enum gate recorder_gate;

static struct recorder *_Atomic first_recorder;
static _Atomic uint32_t recorder_count;

void recorder_run_out_of_memory(struct recorder *self)
{
    if (self) {
        self->broken = true;
        self->is_held = true;
    }
    source_note("openmp", SOURCE_TRUNCATED, "memory ran out, so some constructs were not counted");
}

void recorders_add(struct recorder *self)
{
    self->next = first_recorder;
    while (!atomic_compare_exchange_weak(&first_recorder, &self->next, self))
        ;
    recorder_count++;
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
    for (struct recorder *other = first_recorder; other; other = other->next)
        other->is_held = true;
    bool any_busy = true;
    for (int pause = 0; any_busy && pause < MOST_PAUSES; pause++) {
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
        any_busy = false;
        for (struct recorder *other = first_recorder; other; other = other->next)
            any_busy |= other->busy;
    }
}
