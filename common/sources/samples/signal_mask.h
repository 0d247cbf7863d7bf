/* Keeps the sample signal out of the program's sight. Left pending, it would end a sigwait() or a
 * ppoll(), so a thread never has it blocked while its triggers are armed:
 *
 * - A thread that blocks signals wholesale, as many runtimes' workers do, has this one left out in
 *   the kernel, and put back in the masks that it reads and passes on.
 * - A thread that blocks it by name has it blocked, and is not sampled meanwhile.
 *
 * All of this is async-signal-safe, also in the child of a vfork. */
#ifndef MPIPROF_SOURCES_SAMPLES_SIGNAL_MASK_H
#define MPIPROF_SOURCES_SAMPLES_SIGNAL_MASK_H

#include "common/base/compiler.h"

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

typedef int mask_setter(int how, const sigset_t *wanted, sigset_t *old);

/* Whether the program's call of sigprocmask() or pthread_sigmask() must go to the next function. */
bool signal_mask_matters(int how, const sigset_t *wanted, const sigset_t *old)
    CORE_SYMBOL(signal_mask_matters);
int signal_mask_answer(int how, const sigset_t *wanted, sigset_t *old)
    CORE_SYMBOL(signal_mask_answer);

/* Before another program is started, or a wait with a mask of its own: gives the kernel the mask
 * that the program believes it has. If that changed anything, it returns true, and the second must
 * follow. Both keep errno. */
bool signal_mask_reveal(void) CORE_SYMBOL(signal_mask_reveal);
void signal_mask_conceal(void) CORE_SYMBOL(signal_mask_conceal);

#define RETURN_WITH_MASK_REVEALED(is_needed, call)                                                 \
    if (!(is_needed) || !signal_mask_reveal())                                                     \
        return call;                                                                               \
    __typeof__(call) result = call;                                                                \
    signal_mask_conceal();                                                                         \
    return result

/* In the handler: whether the program believes the signal blocked. */
bool signal_mask_hides_signal(const ucontext_t *context);

/* In the handler, for a signal that someone else sent. If the program believes it blocked, it is
 * made so and left pending, and this returns true. */
bool signal_mask_defer(siginfo_t *signal, ucontext_t *context);

#endif
