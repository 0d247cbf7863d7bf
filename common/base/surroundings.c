#include "common/base/surroundings.h"

#include <errno.h>
#include <stdatomic.h>

FAST_THREAD_LOCAL unsigned surroundings_depth;
static FAST_THREAD_LOCAL struct surroundings *outermost;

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

#define WRITE_SIGNALS (SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ))
#define FAULT_SIGNALS                                                                              \
    (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) |          \
     SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS) | SIGNAL_BIT(SIGABRT))
#define ENDING_SIGNALS                                                                             \
    (SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGHUP) | SIGNAL_BIT(SIGQUIT) |         \
     SIGNAL_BIT(SIGALRM) | SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU))

/* glibc's is one static object, so there is nothing to free. */
static locale_t c_locale(void)
{
    static _Atomic(locale_t) locale;
    if (!locale)
        locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return locale;
}

static uint64_t pending_write_signals(void)
{
    uint64_t pending = 0;
    syscall(SYS_rt_sigpending, &pending, sizeof pending);
    return pending & WRITE_SIGNALS;
}

void surroundings_hold(struct surroundings *saved)
{
    saved->error_number = errno;
    if (!outermost) {
        cancellation_hold(&saved->cancellation);
        /* A handler might jump out past a lock, or scan a stack that it takes for the thread's. */
        saved->blocked = signals_mask(SIG_BLOCK, ALL_SIGNALS & ~(FAULT_SIGNALS | ENDING_SIGNALS));
        saved->pending = saved->blocked & WRITE_SIGNALS ? pending_write_signals() : 0;
        saved->floating_point = swap_floating_point(DEFAULT_FLOATING_POINT);
        saved->locale = uselocale(c_locale());
        outermost = saved;
    }
    surroundings_depth++;
}

static void discard_pending(uint64_t signals)
{
    while (signals &&
           syscall(SYS_rt_sigtimedwait, &signals, NULL, &(struct timespec){0}, sizeof signals) > 0)
        continue;
}

void surroundings_restore(const struct surroundings *saved)
{
    surroundings_depth--;
    if (saved == outermost) {
        outermost = NULL;
        uselocale(saved->locale);
        swap_floating_point(saved->floating_point);
        discard_pending(pending_write_signals() & ~saved->pending);
        signals_mask(SIG_SETMASK, saved->blocked);
        cancellation_restore(&saved->cancellation);
    }
    errno = saved->error_number;
}

uint64_t *surroundings_program_mask(void)
{
    return &outermost->blocked;
}
