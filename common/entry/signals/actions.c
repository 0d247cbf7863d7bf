/* The functions of libc that set a signal's action or mask. Inside libc they reach the kernel past
 * each other's wrappers, so each has its own. Both front libraries export them. */
#include "common/core/signal_stack.h"
#include "common/entry/next_definition.h"
#include "common/sources/samples/signal_claim.h"
#include "common/sources/samples/signal_mask.h"

#include <stdatomic.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* libc has these, but does not declare them to us. */
__typeof__(signal) bsd_signal;
__typeof__(sigaction) __sigaction; // NOLINT(bugprone-reserved-identifier)

DEFINE_NEXT(sigprocmask)
DEFINE_NEXT(pthread_sigmask)
DEFINE_NEXT(sighold)
DEFINE_NEXT(sigrelse)
DEFINE_NEXT(sigaltstack)
DEFINE_NEXT(sigaction)
DEFINE_NEXT(sigset)
DEFINE_NEXT(sigignore)
DEFINE_NEXT(siginterrupt)

/* What siginterrupt() last said of the sample signal, which signal() heeds. */
static atomic_bool interrupts_calls;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
/* It ends in a jump, so that a sample which the call lets in does not look like the profiler's. */
static int set_mask(mask_setter *set, int how, const sigset_t *wanted, sigset_t *old)
{
    if (signal_mask_matters(how, wanted, old))
        return signal_mask_answer(how, wanted, old);
    return set(how, wanted, old);
}

EXPORTED int sigprocmask(int how, const sigset_t *wanted, sigset_t *old)
{
    return set_mask(next_sigprocmask(), how, wanted, old);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *wanted, sigset_t *old)
{
    return set_mask(next_pthread_sigmask(), how, wanted, old);
}

EXPORTED int sigaltstack(const stack_t *wanted, stack_t *old)
{
    if (signal_stack_is_open())
        return signal_stack_answer(wanted, old);
    return next_sigaltstack()(wanted, old);
}

/* Returns whether it was blocked before. */
static bool mask_sample_signal(int how)
{
    sigset_t only, old;
    sigemptyset(&only);
    sigaddset(&only, SAMPLE_SIGNAL);
    set_mask(next_sigprocmask(), how, &only, &old);
    return sigismember(&old, SAMPLE_SIGNAL);
}

static int mask_one(int (*next)(int), int how, int number)
{
    if (number != SAMPLE_SIGNAL)
        return next(number);
    mask_sample_signal(how);
    return 0;
}

EXPORTED int sighold(int number)
{
    return mask_one(next_sighold(), SIG_BLOCK, number);
}

EXPORTED int sigrelse(int number)
{
    return mask_one(next_sigrelse(), SIG_UNBLOCK, number);
}

static int set_action(int number, const struct sigaction *wanted, struct sigaction *old)
{
    if (number == SAMPLE_SIGNAL && signal_claim_answers(wanted, old))
        return 0;
    return next_sigaction()(number, wanted, old);
}

EXPORTED int sigaction(int number, const struct sigaction *wanted, struct sigaction *old)
{
    return set_action(number, wanted, old);
}

EXPORTED int __sigaction(int number, const struct sigaction *wanted, struct sigaction *old)
{
    return set_action(number, wanted, old);
}

static struct sigaction bsd_action(sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler,
                               .sa_flags = interrupts_calls ? 0 : SA_RESTART};
    sigaddset(&action.sa_mask, SAMPLE_SIGNAL);
    return action;
}

static struct sigaction system_v_action(sighandler_t handler)
{
    return (struct sigaction){.sa_handler = handler, .sa_flags = (int)(SA_RESETHAND | SA_NODEFER)};
}

static sighandler_t set_handler(__typeof__(signal) *next, int number, struct sigaction wanted)
{
    struct sigaction old;
    if (number == SAMPLE_SIGNAL && wanted.sa_handler != SIG_ERR &&
        signal_claim_answers(&wanted, &old))
        return old.sa_handler;
    return next(number, wanted.sa_handler);
}

#define WRAP_SIGNAL(name, action_of)                                                               \
    DEFINE_NEXT(name)                                                                              \
    EXPORTED sighandler_t name(int number, sighandler_t handler)                                   \
    {                                                                                              \
        return set_handler(next_##name(), number, action_of(handler));                             \
    }

WRAP_SIGNAL(signal, bsd_action)
WRAP_SIGNAL(bsd_signal, bsd_action)
WRAP_SIGNAL(ssignal, bsd_action)
WRAP_SIGNAL(sysv_signal, system_v_action)
/* What signal() becomes in a program compiled as strict ISO C. */
WRAP_SIGNAL(__sysv_signal, system_v_action)

EXPORTED sighandler_t sigset(int number, sighandler_t handler)
{
    struct sigaction wanted = {.sa_handler = handler}, old;
    bool holds = handler == SIG_HOLD;
    if (number != SAMPLE_SIGNAL || !signal_claim_answers(holds ? NULL : &wanted, &old))
        return next_sigset()(number, handler);
    return mask_sample_signal(holds ? SIG_BLOCK : SIG_UNBLOCK) ? SIG_HOLD : old.sa_handler;
}

EXPORTED int sigignore(int number)
{
    if (number == SAMPLE_SIGNAL &&
        signal_claim_answers(&(struct sigaction){.sa_handler = SIG_IGN}, NULL))
        return 0;
    return next_sigignore()(number);
}

EXPORTED int siginterrupt(int number, int interrupts)
{
    struct sigaction action;
    if (number == SAMPLE_SIGNAL)
        interrupts_calls = interrupts;
    if (number != SAMPLE_SIGNAL || !signal_claim_answers(NULL, &action))
        return next_siginterrupt()(number, interrupts);
    action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return set_action(number, &action, NULL);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
