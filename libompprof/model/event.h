/* Gives a thread its recorder for the length of one event, and makes one at its first. */
#ifndef MPIPROF_OMPPROF_MODEL_EVENT_H
#define MPIPROF_OMPPROF_MODEL_EVENT_H

#include "libompprof/model/tiny_task.h"

/* Makes a recorder, and adds it to the list. NULL when out of memory. */
struct recorder *recorder_create(struct thread *thread);

COLD struct recorder *recorder_enter_slowly(enum thread_role role);

/* recorder_enter_as(), for the events that a muted thread records too. */
struct recorder *recorder_enter_even_muted(enum thread_role role);

/* Only the compiler is fenced: see recorders_pause(). */
ALWAYS_INLINE bool recorder_is_let_in(struct recorder *self)
{
    /* A thread that is shut out must not keep looking busy. */
    if (UNLIKELY(atomic_load_explicit(&self->is_held, memory_order_relaxed)))
        return false;
    atomic_store_explicit(&self->busy, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    return !atomic_load_explicit(&self->is_held, memory_order_acquire);
}

/* False if the event must take recorder_enter_slowly(). */
ALWAYS_INLINE bool recorder_passes_gate(struct recorder *self)
{
    return LIKELY(!self->untimed_task.record) && LIKELY(recorder_is_let_in(self));
}

/* Outside an event, it only tells of what the thread itself has set. NULL if it has none. */
ALWAYS_INLINE struct recorder *recorder_of_this_thread(void)
{
    struct thread *thread = this_thread;
    return LIKELY(thread) ? SOURCE_DATA(thread, openmp) : NULL;
}

/* The calling thread's recorder, for one event. `role` is for a thread that is seen for the first
 * time. NULL if nothing is to be recorded: in a forked child, after the run, or while muted. */
ALWAYS_INLINE struct recorder *recorder_enter_as(enum thread_role role)
{
    struct recorder *self = recorder_of_this_thread();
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

/* The whole event for the start of a task, if that can go untimed. Otherwise false. */
ALWAYS_INLINE bool record_start_of_tiny_task(const void *address, const void *identity)
{
    struct recorder *self = recorder_of_this_thread();
    if (UNLIKELY(!self || !self->tiny_tasks || !recorder_passes_gate(self)))
        return false;
    bool is_untimed = tiny_task_begin(self, address, identity);
    recorder_leave(self);
    return is_untimed;
}

/* The whole event for the end of a task, if that is untimed. */
ALWAYS_INLINE bool record_end_of_tiny_task(const void *identity)
{
    struct recorder *self = recorder_of_this_thread();
    if (UNLIKELY(!self || !self->untimed_task.record || self->untimed_task.identity != identity ||
                 !recorder_is_let_in(self)))
        return false;
    tiny_task_end(self);
    recorder_leave(self);
    return true;
}

#define RECORD_WITH(entered, statement)                                                            \
    do {                                                                                           \
        struct recorder *self = (entered);                                                         \
        if (LIKELY(self)) {                                                                        \
            statement;                                                                             \
            recorder_leave(self);                                                                  \
        }                                                                                          \
    } while (0)

/* Runs a statement, in which `self` is the thread's recorder, if the thread is recording. */
#define RECORD(statement) RECORD_WITH(recorder_enter(), statement)
#define RECORD_EVEN_MUTED(statement)                                                               \
    RECORD_WITH(recorder_enter_even_muted(ROLE_APPLICATION), statement)

#endif
