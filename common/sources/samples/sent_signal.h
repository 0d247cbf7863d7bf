/* The kernel drops a signal for a thread that has one of that number pending, which may be a
 * sample. So a signal that the program sends to a thread is noted there until it arrives. A sample
 * that comes first sends it again, and if it was only on its way, the two merge.
 *
 * All of this is async-signal-safe. */
#ifndef MPIPROF_SOURCES_SAMPLES_SENT_SIGNAL_H
#define MPIPROF_SOURCES_SAMPLES_SENT_SIGNAL_H

#include "common/base/compiler.h"

#include <signal.h>
#include <stdbool.h>

struct sampler;

struct sending {
    struct sampler *target; /* NULL if the signal needs no note */
    uint64_t blocked;
};

/* These two go round the program's call that sends the sample signal, and keep errno. `code` and
 * `value` are what its handler will find in si_code and si_value. */
struct sending sent_signal_begin(pid_t thread) CORE_SYMBOL(sent_signal_begin);
void sent_signal_end(struct sending sending, bool was_sent, int code, union sigval value)
    CORE_SYMBOL(sent_signal_end);

/* The rest is for the sampler's own thread, with every signal blocked, and changes errno. */

/* For each signal that our handler gets. */
void sent_signal_note_arrival(struct sampler *sampler, const siginfo_t *signal);

/* Runs `work`, after which the thread gets no samples. Any signal that was noted is then pending.
 */
void sent_signal_settle(struct sampler *sampler, void (*work)(void));

/* If sigwait() may have taken it unseen. */
void sent_signal_forget(struct sampler *sampler);

#endif
