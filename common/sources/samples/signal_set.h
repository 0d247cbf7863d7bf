/* The sample signal in the kernel's sets of blocked and of pending signals. */
#ifndef MPIPROF_SOURCES_SAMPLES_SIGNAL_SET_H
#define MPIPROF_SOURCES_SAMPLES_SIGNAL_SET_H

#include "common/base/surroundings.h"

#include <stdbool.h>
#include <string.h>

#define SAMPLE_BIT SIGNAL_BIT(SAMPLE_SIGNAL)

/* Linux never sends this signal, so only a set that was filled wholesale holds it. In the kernel's
 * mask it stands for ours too, and so is saved and restored by handlers, jumps and contexts. */
#define WHOLESALE_BIT SIGNAL_BIT(SIGSTKFLT)

static inline uint64_t signals_word(const sigset_t *set)
{
    uint64_t word;
    memcpy(&word, set, sizeof word);
    return word;
}

/* Takes one that is pending for this thread or the process, and must be blocked. Changes errno. */
static inline bool signal_take_pending(siginfo_t *signal)
{
    return syscall(SYS_rt_sigtimedwait, &(uint64_t){SAMPLE_BIT}, signal, &(struct timespec){0},
                   sizeof(uint64_t)) > 0;
}

/* The kernel allows any sender in a signal that a thread sends to itself. */
static inline void signal_send_to_self(const siginfo_t *signal)
{
    syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), SAMPLE_SIGNAL, signal);
}

#endif
