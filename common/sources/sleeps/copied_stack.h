/* Walks the stack of another thread, in a copy. For the monitor. */
#ifndef MPIPROF_SOURCES_SLEEPS_COPIED_STACK_H
#define MPIPROF_SOURCES_SLEEPS_COPIED_STACK_H

#include "common/sources/sleeps/sleep_store.h"

/* Too large for a stack. */
struct copied_stack {
    struct stack_copy copy;
    struct sleep_workspace walk;
};

/* Fills in `walk.stack` from `copy`, which has been taken. If the copy then `has_moved`, the caller
 * must check again that the thread has stayed where it was. Only inside sleep_store_enter(). */
void copied_stack_walk(struct copied_stack *space, const struct thread *thread,
                       uintptr_t stack_pointer, uintptr_t program_counter);

#endif
