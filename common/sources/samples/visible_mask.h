/* Translates between a thread's signal mask in the kernel and the one that the program sees: see
 * signal_mask.h. Async-signal-safe. */
#ifndef MPIPROF_SOURCES_SAMPLES_VISIBLE_MASK_H
#define MPIPROF_SOURCES_SAMPLES_VISIBLE_MASK_H

#include "common/base/surroundings.h"
#include "common/sources/samples/signal_claim.h"

#define SAMPLE_BIT SIGNAL_BIT(SAMPLE_SIGNAL)

/* Linux never sends this signal, so only a set that was filled wholesale holds it. In the kernel's
 * mask it stands for ours too, and so is saved and restored by handlers, jumps and contexts. */
#define WHOLESALE_BIT SIGNAL_BIT(SIGSTKFLT)

/* The program has blocked that signal and not ours, so the kernel's mask means what it says. */
extern FAST_THREAD_LOCAL bool mask_is_literal __attribute__((visibility("hidden")));

uint64_t visible_mask_from_kernel(uint64_t kernels);

/* For a mask that this thread is about to take. */
uint64_t visible_mask_to_kernel(uint64_t seen);

#endif
