/* The alternate stack that samples arrive on. The kernel's frame for a signal takes up to 11 KiB,
 * which neither a thread's stack nor a small alternate stack of the program's may have to spare.
 * A thread can have only one, so ours stands in for the program's unless that is large. The program
 * goes on seeing what it had set. All of this is async-signal-safe. */
#ifndef MPIPROF_CORE_SIGNAL_STACK_H
#define MPIPROF_CORE_SIGNAL_STACK_H

#include "common/base/compiler.h"

#include <signal.h>
#include <stdbool.h>

/* The program's own handlers run there too, if they ask for an alternate stack. */
enum { HANDLER_STACK_BYTES = 128 * 1024 };

/* These two are for the calling thread, with every signal blocked. They change errno. */
void signal_stack_open(void *top);

/* False if the thread is still running on it. */
bool signal_stack_close(void);

/* Whether an address lies on the calling thread's alternate stack, ours or the program's. */
bool signal_stack_holds(uintptr_t address);

/* Whether the program's calls of sigaltstack() on this thread must go to the next function. */
bool signal_stack_is_open(void) CORE_SYMBOL(signal_stack_is_open);
int signal_stack_answer(const stack_t *wanted, stack_t *old) CORE_SYMBOL(signal_stack_answer);

#endif
