/* Gives a thread its recorder for the length of one event, and makes one at its first. */
#ifndef MPIPROF_OMPPROF_MODEL_EVENT_H
#define MPIPROF_OMPPROF_MODEL_EVENT_H

#include "libompprof/model/frame.h"

/* Makes a recorder, and adds it to the list. NULL when out of memory. */
struct recorder *recorder_create(struct thread *thread);

COLD struct recorder *recorder_enter_slowly(enum thread_role role);

/* Only the compiler is fenced: see recorders_pause(). */
ALWAYS_INLINE bool recorder_passes_gate(struct recorder *self)
{
    /* A thread that is shut out must not keep looking busy. */
    if (atomic_load_explicit(&recorder_gate, memory_order_relaxed) != GATE_OPEN)
        return false;
    atomic_store_explicit(&self->busy, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    return atomic_load_explicit(&recorder_gate, memory_order_acquire) == GATE_OPEN && !self->broken;
}

/* The calling thread's recorder, for one event. `role` is for a thread that is seen for the first
 * time. NULL if nothing is to be recorded: in a forked child, or after the run. */
ALWAYS_INLINE struct recorder *recorder_enter_as(enum thread_role role)
{
    struct thread *thread = this_thread;
    struct recorder *self = thread ? SOURCE_DATA(thread, openmp) : NULL;
    return LIKELY(self && recorder_passes_gate(self)) ? self : recorder_enter_slowly(role);
}

ALWAYS_INLINE struct recorder *recorder_enter(void)
{
    return recorder_enter_as(ROLE_APPLICATION);
}

ALWAYS_INLINE void recorder_leave(struct recorder *self)
{
    atomic_store_explicit(&self->busy, false, memory_order_release);
}

/* Runs a statement, in which `self` is the thread's recorder, if the thread is recording. */
#define RECORD(statement)                                                                          \
    do {                                                                                           \
        struct recorder *self = recorder_enter();                                                  \
        if (LIKELY(self)) {                                                                        \
            statement;                                                                             \
            recorder_leave(self);                                                                  \
        }                                                                                          \
    } while (0)

#endif
