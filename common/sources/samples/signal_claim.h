/* Keeps our handler on the sample signal, whatever action the program sets. The program reads back
 * its own, and its handler gets every signal that is not a sample. */
#ifndef MPIPROF_SOURCES_SAMPLES_SIGNAL_CLAIM_H
#define MPIPROF_SOURCES_SAMPLES_SIGNAL_CLAIM_H

#include "common/sources/samples/signal_set.h"

#include <stdbool.h>
#include <ucontext.h>

struct signal_user {
    /* Sees every signal first, and returns whether it is for the program's action now. */
    bool (*filter)(siginfo_t *signal, ucontext_t *context);
    /* Samples have gone to another action. If that is for good, no more may be raised. */
    void (*on_replaced)(bool for_good);
};

bool signal_claim(const struct signal_user *user);

/* Finds out whether the action was set past our wrappers. One that libc has set becomes the
 * program's, behind our handler. Code that calls the kernel itself may also read the action back,
 * and so keeps the signal. Async-signal-safe. */
void signal_claim_check(void) CORE_SYMBOL(signal_claim_check);

/* Whether the program has a handler behind ours, and whether that is the Go runtime's. */
bool signal_claim_is_shared(void) CORE_SYMBOL(signal_claim_is_shared);
bool signal_claim_is_shared_with_go(void);

/* Nothing may raise samples any more. Puts the program's action back, unless that is a handler,
 * which a sample that is still pending would reach. */
void signal_claim_release(void);

/* In the child of a fork, where none is pending. */
void signal_claim_forget(void);

/* Comes before the program's own sigaction() on the sample signal. True if it has dealt with the
 * call. Async-signal-safe, also in the child of a vfork. */
bool signal_claim_answers(const struct sigaction *wanted, struct sigaction *old)
    CORE_SYMBOL(signal_claim_answers);

/* Whether a tool such as ThreadSanitizer gets the signal first, and calls our handler later. */
bool signal_claim_is_behind_tool(void);

/* Both stay true after a release, and the first also in a child. */
bool signal_claim_was_made(void);
bool signal_claim_is_of_this_process(void);

/* The program has blocked the wholesale signal and not ours, so the kernel's mask means what it
 * says. */
extern FAST_THREAD_LOCAL bool mask_is_literal __attribute__((visibility("hidden")));

/* These translate between a thread's mask in the kernel and the one that the program sees, for the
 * reasons in signal_mask.h. Async-signal-safe. */
uint64_t visible_mask_from_kernel(uint64_t kernels);

/* For a mask that this thread is about to take. */
uint64_t visible_mask_to_kernel(uint64_t seen);

#endif
