#include "common/base/surroundings.h"

#include <errno.h>
#include <pthread.h>

FAST_THREAD_LOCAL unsigned surroundings_depth;

/* No traps and no flags, rounding to nearest. */
enum { DEFAULT_MXCSR = 0x1f80 };

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

void surroundings_hold(struct surroundings *saved)
{
    surroundings_depth++;
    saved->error_number = errno;
    saved->floating_point = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(DEFAULT_MXCSR);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved->cancel_state);
    saved->locale = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));

    sigset_t signals;
    sigemptyset(&signals);
    for (size_t index = 0; index < COUNT_OF(write_signals); index++)
        sigaddset(&signals, write_signals[index]);
    sigaddset(&signals, SAMPLE_SIGNAL);
    pthread_sigmask(SIG_BLOCK, &signals, &saved->blocked);
    sigpending(&saved->pending);
}

static void discard_pending(int signal_number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    sigtimedwait(&only, NULL, &(struct timespec){0});
}

void surroundings_restore(const struct surroundings *saved)
{
    for (size_t index = 0; index < COUNT_OF(write_signals); index++)
        if (!sigismember(&saved->pending, write_signals[index]))
            discard_pending(write_signals[index]);
    pthread_sigmask(SIG_SETMASK, &saved->blocked, NULL);

    /* glibc's C locale is one static object, so there is nothing to free. */
    uselocale(saved->locale);
    pthread_setcancelstate(saved->cancel_state, NULL);
    __builtin_ia32_ldmxcsr(saved->floating_point);
    errno = saved->error_number;
    surroundings_depth--;
}
