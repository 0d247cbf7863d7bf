/* The functions of libc for threads, signals and libraries that the profiler must see called. Both
 * front libraries export them. */
#include "common/base/surroundings.h"
#include "common/core/code/unloading.h"
#include "common/core/control/control_thread.h"
#include "common/core/new_thread.h"
#include "common/core/signal_stack.h"
#include "common/entry/loader_work.h"
#include "common/entry/next_definition.h"
#include "common/sources/samples/signal_claim.h"
#include "common/sources/samples/signal_mask.h"

#include <errno.h>
#include <sched.h>
#include <threads.h>

DEFINE_NEXT(pthread_create)
DEFINE_NEXT(thrd_create)
DEFINE_NEXT(sigprocmask)
DEFINE_NEXT(pthread_sigmask)
DEFINE_NEXT(sigaltstack)
DEFINE_NEXT(sigaction)
DEFINE_NEXT(signal)
DEFINE_NEXT(__sysv_signal)
DEFINE_NEXT(dlclose)
DEFINE_NEXT(unshare)
DEFINE_NEXT(setns)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    return new_thread_create(next_pthread_create(), thread, attributes, routine, argument);
}

/* The two kinds of routine differ only in their result, which comes back in the same register. */
static int create_c11_thread(pthread_t *thread, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument)
{
    (void)attributes;
    return next_thrd_create()(thread, (thrd_start_t)(void *)routine, argument);
}

/* glibc's does not go through pthread_create(). */
EXPORTED int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    return new_thread_create(create_c11_thread, thread, NULL, (void *)routine, argument);
}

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

EXPORTED int sigaction(int number, const struct sigaction *wanted, struct sigaction *old)
{
    if (number == SAMPLE_SIGNAL && signal_claim_answers(wanted, old))
        return 0;
    return next_sigaction()(number, wanted, old);
}

static sighandler_t set_handler(__typeof__(signal) *set, int number, sighandler_t handler,
                                unsigned flags)
{
    struct sigaction wanted = {.sa_handler = handler, .sa_flags = (int)flags}, old;
    if (number == SAMPLE_SIGNAL && signal_claim_answers(&wanted, &old))
        return old.sa_handler;
    return set(number, handler);
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    return set_handler(next_signal(), number, handler, SA_RESTART);
}

/* What signal() becomes in a program compiled as strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_handler(next___sysv_signal(), number, handler, SA_RESETHAND | SA_NODEFER);
}

/* Some namespaces are only for a process with one thread. A program whose own have all ended must
 * not fail for one of ours. */
static bool is_worth_retrying(int result)
{
    return result != 0 && (errno == EINVAL || errno == EUSERS) &&
           control_thread_leave_program_alone();
}

EXPORTED int unshare(int flags)
{
    int result = next_unshare()(flags);
    return is_worth_retrying(result) ? next_unshare()(flags) : result;
}

EXPORTED int setns(int descriptor, int kind)
{
    int result = next_setns()(descriptor, kind);
    return is_worth_retrying(result) ? next_setns()(descriptor, kind) : result;
}

EXPORTED int dlclose(void *library)
{
    int result = next_dlclose()(library);
    loader_closes++;
    unloading_reserve_addresses();
    return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
