/* The moments at which a thread leaves its own call stack in the state file, in case it is killed.
 * The monitor does so for one that sleeps: see sleeps/watch.h. All of it is async-signal-safe. */
#ifndef MPIPROF_SOURCES_LAST_STACKS_NOTE_H
#define MPIPROF_SOURCES_LAST_STACKS_NOTE_H

#include "common/sources/sleeps/rows.h"

struct call_stack;

/* With the stack of a sample, as it was stored. Changes errno, which the others keep. */
void last_stack_note_sample(const struct call_stack *stack, enum sample_state state);

/* From the wrapper of an MPI call in which neither samples nor the monitor may be running. */
void last_stack_note_call(void) CORE_SYMBOL(last_stack_note_call);

/* As the process ends. They do nothing once it has reported, and are safe after vfork(). */
void last_stack_note_exit(void) CORE_SYMBOL(last_stack_note_exit);
void last_stack_note_abort(void) CORE_SYMBOL(last_stack_note_abort);

/* Around a call that only sleeps, while there is no monitor. */
void last_stack_note_sleep(enum sleep_reason reason) CORE_SYMBOL(last_stack_note_sleep);
void last_stack_note_waking(void);

#endif
