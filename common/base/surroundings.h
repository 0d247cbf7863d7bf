/* Shields the program from the profiler's slow work, and that work from the program's settings. */
#ifndef MPIPROF_BASE_SURROUNDINGS_H
#define MPIPROF_BASE_SURROUNDINGS_H

#include "common/base/compiler.h"

#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Few programs use it, debuggers pass it silently, and one that strays does nothing by default. */
#define SAMPLE_SIGNAL SIGURG

/* A signal's place in a mask of the kernel's, which is one word where a sigset_t is sixteen. */
#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

/* glibc keeps the first two real-time signals for itself, and they must stay unblocked. */
#define ALL_SIGNALS (~(SIGNAL_BIT(32) | SIGNAL_BIT(33)))

/* Like pthread_sigmask(), but unseen by any wrapper of that. Returns the mask before. */
static inline uint64_t signals_mask(int how, uint64_t signals)
{
    uint64_t before = 0;
    syscall(SYS_rt_sigprocmask, how, &signals, &before, sizeof signals);
    return before;
}

struct cancellation {
    int type, state;
};

/* The type too: glibc acts on an asynchronous request that is under way, whatever the state. */
static inline void cancellation_hold(struct cancellation *saved)
{
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &saved->type);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved->state);
}

/* Does not return if the thread has asked for asynchronous cancellation, and one is pending. */
static inline void cancellation_restore(const struct cancellation *saved)
{
    pthread_setcancelstate(saved->state, NULL);
    pthread_setcanceltype(saved->type, NULL);
}

struct surroundings {
    int error_number;
    struct cancellation cancellation;
    uint64_t floating_point;
    locale_t locale;
    uint64_t blocked;
    uint64_t pending;
};

/* Of the holds on this thread. Above 0, any of the program's code runs for the profiler. */
extern FAST_THREAD_LOCAL unsigned surroundings_depth CORE_SYMBOL(surroundings_depth);

/* Until the matching restore, this thread is in the C locale, cannot be cancelled, has no traps on
 * floats or doubles, and gets an error in place of SIGPIPE or SIGXFSZ from a failed write. It is
 * not sampled, and takes only the signals that report a fault or ask it to end or stop. Calls may
 * nest, and the inner ones cost next to nothing. Async-signal-safe. */
void surroundings_hold(struct surroundings *saved) CORE_SYMBOL(surroundings_hold);

/* Also puts errno back. */
void surroundings_restore(const struct surroundings *saved) CORE_SYMBOL(surroundings_restore);

/* Inside a hold: the signal mask that the thread will go back to, which may be changed. */
uint64_t *surroundings_program_mask(void);

#endif
