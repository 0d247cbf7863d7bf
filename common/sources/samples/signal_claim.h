/* Installs the handler of the sample signal. The program goes on seeing the action and the masks
 * that it had set. It gets the signal back, which ends the sampling, if it installs a handler of
 * its own. */
#ifndef MPIPROF_SOURCES_SAMPLES_SIGNAL_CLAIM_H
#define MPIPROF_SOURCES_SAMPLES_SIGNAL_CLAIM_H

#include "common/base/surroundings.h"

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

/* Both stay true after a release, and the first also in a child. */
bool signal_claim_was_made(void);
bool signal_claim_is_of_this_process(void);

#define SAMPLE_BIT SIGNAL_BIT(SAMPLE_SIGNAL)

/* Linux never sends this signal, so only a set that was filled wholesale holds it. In the kernel's
 * mask it stands for ours too, and so is saved and restored by handlers, jumps and contexts. */
#define WHOLESALE_BIT SIGNAL_BIT(SIGSTKFLT)

/* The program has blocked that signal and not ours, so the kernel's mask means what it says. */
extern FAST_THREAD_LOCAL bool mask_is_literal __attribute__((visibility("hidden")));

/* These translate between a thread's mask in the kernel and the one that the program sees, for the
 * reasons in signal_mask.h. Async-signal-safe. */
uint64_t visible_mask_from_kernel(uint64_t kernels);

/* For a mask that this thread is about to take. */
uint64_t visible_mask_to_kernel(uint64_t seen);

#endif
