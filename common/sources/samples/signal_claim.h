/* Installs the handler of the sample signal. The program goes on seeing the action that it had set,
 * and gets the signal back, which ends the sampling, if it installs a handler of its own. */
#ifndef MPIPROF_SOURCES_SAMPLES_SIGNAL_CLAIM_H
#define MPIPROF_SOURCES_SAMPLES_SIGNAL_CLAIM_H

#include "common/base/compiler.h"

#include <signal.h>
#include <stdbool.h>

/* False if the program has a handler already. `on_loss` is called before the program gets the
 * signal back, and must keep it from being raised again. */
bool signal_claim(void (*handler)(int, siginfo_t *, void *), void (*on_loss)(void));

/* Puts the program's action back. Nothing may raise the signal any more. */
void signal_claim_release(void);

/* Whether the program asked for it back. */
bool signal_claim_was_lost(void);

/* Comes before the program's own sigaction() on the sample signal. True if it has dealt with the
 * call. Async-signal-safe, also in the child of a vfork. */
bool signal_claim_answers(const struct sigaction *wanted, struct sigaction *old)
    CORE_SYMBOL(signal_claim_answers);

bool signal_claim_is_held(void);

/* Both stay true after a release, and the first also in a child. */
bool signal_claim_was_made(void);
bool signal_claim_is_of_this_process(void);

#endif
