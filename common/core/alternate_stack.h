/* Runs the profiler's work on stacks of its own, since a thread's may have next to no room left.
 * Both functions take some 200 bytes of the caller's stack, may nest, need no started profiler,
 * and are async-signal-safe. If memory has run out, the work runs on the caller's stack. */
#ifndef MPIPROF_CORE_ALTERNATE_STACK_H
#define MPIPROF_CORE_ALTERNATE_STACK_H

#include "common/base/compiler.h"

/* Calls `work` on this thread, inside surroundings_hold() and on a stack of 8 MiB. It costs three
 * system calls, and none inside another. */
void alternate_stack_run(void (*work)(void *argument), void *argument)
    CORE_SYMBOL(alternate_stack_run);

/* For work that is frequent: a stack of 256 KiB, and no system call. Of what surroundings_hold()
 * does, it only holds off cancellation. A walk of the stack must take its registers before this
 * call. */
void alternate_stack_run_quick(void (*work)(void *argument), void *argument)
    CORE_SYMBOL(alternate_stack_run_quick);

/* A stack pointer of this thread's, or if that is on one of these stacks, where it left its own. */
uintptr_t alternate_stack_program_stack_pointer(uintptr_t stack_pointer);

/* The switch itself, for a caller that has a stack ready. */
void call_on_stack(void *argument, void (*function)(void *), void *stack_top);

#endif
