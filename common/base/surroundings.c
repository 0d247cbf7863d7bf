#include "common/base/surroundings.h"

#include <errno.h>
#include <pthread.h>

FAST_THREAD_LOCAL unsigned surroundings_depth;

/* The default has no traps and no flags, and rounds to nearest. <fenv.h> would need libm. */
#if defined(__x86_64__)
enum { DEFAULT_FLOATING_POINT = 0x1f80 };

static uint64_t swap_floating_point(uint64_t wanted)
{
    uint64_t before = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr((unsigned)wanted);
    return before;
}
#else
enum { DEFAULT_FLOATING_POINT = 0 };

static uint64_t swap_floating_point(uint64_t wanted)
{
    uint64_t control, status;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr; msr fpcr, %2; msr fpsr, %3"
                     : "=&r"(control), "=&r"(status)
                     : "r"(wanted >> 32), "r"(wanted & UINT32_MAX));
    return control << 32 | status;
}
#endif

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

void surroundings_hold(struct surroundings *saved)
{
    surroundings_depth++;
    saved->error_number = errno;
    saved->floating_point = swap_floating_point(DEFAULT_FLOATING_POINT);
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
    swap_floating_point(saved->floating_point);
    errno = saved->error_number;
    surroundings_depth--;
}
