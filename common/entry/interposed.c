/* The functions of libc that the profiler must see called. Both front libraries export them. */
#include "common/base/surroundings.h"
#include "common/runtime/code/unloading.h"
#include "common/runtime/sampler/sampler.h"
#include "common/runtime/sampler/signal_claim.h"

#include <dlfcn.h>
#include <threads.h>

typedef int action_setter(int, const struct sigaction *, struct sigaction *);
typedef sighandler_t handler_setter(int, sighandler_t);
typedef int mask_setter(int, const sigset_t *, sigset_t *);

enum function {
    PTHREAD_CREATE,
    SIGACTION,
    SIGNAL,
    SYSV_SIGNAL,
    DLCLOSE,
    THRD_CREATE,
    SIGPROCMASK,
    PTHREAD_SIGMASK,
    FUNCTION_COUNT
};

static void *next_definition(enum function function)
{
    static const char names[FUNCTION_COUNT][16] = {
        "pthread_create", "sigaction",   "signal",      "__sysv_signal",
        "dlclose",        "thrd_create", "sigprocmask", "pthread_sigmask"};
    static void *_Atomic definitions[FUNCTION_COUNT];
    if (!definitions[function])
        definitions[function] = dlsym(RTLD_NEXT, names[function]);
    return definitions[function];
}

/* A signal handler may call these, and dlsym() is not safe there. */
__attribute__((constructor)) static void find_definitions(void)
{
    for (int function = 0; function < FUNCTION_COUNT; function++)
        next_definition(function);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    return sampler_create_thread(next_definition(PTHREAD_CREATE), thread, attributes, routine,
                                 argument);
}

/* The two kinds of routine differ only in their result, which comes back in the same register. */
static int create_c11_thread(pthread_t *thread, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument)
{
    (void)attributes;
    int (*create)(thrd_t *, thrd_start_t, void *) = next_definition(THRD_CREATE);
    return create(thread, (thrd_start_t)(void *)routine, argument);
}

/* glibc's does not go through pthread_create(). */
EXPORTED int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    return sampler_create_thread(create_c11_thread, thread, NULL, (void *)routine, argument);
}

__attribute__((noinline)) static int set_spared_mask(mask_setter *set, int how,
                                                     const sigset_t *wanted, sigset_t *old)
{
    sigset_t spared = *wanted;
    sigdelset(&spared, SAMPLE_SIGNAL);
    return set(how, &spared, old);
}

/* It ends in a jump, so that a sample which the call lets in does not look like the profiler's. */
static int set_mask(enum function function, int how, const sigset_t *wanted, sigset_t *old)
{
    mask_setter *set = next_definition(function);
    if (wanted && how != SIG_UNBLOCK && signal_claim_spares(wanted))
        return set_spared_mask(set, how, wanted, old);
    return set(how, wanted, old);
}

EXPORTED int sigprocmask(int how, const sigset_t *wanted, sigset_t *old)
{
    return set_mask(SIGPROCMASK, how, wanted, old);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *wanted, sigset_t *old)
{
    return set_mask(PTHREAD_SIGMASK, how, wanted, old);
}

EXPORTED int sigaction(int number, const struct sigaction *wanted, struct sigaction *old)
{
    if (number == SAMPLE_SIGNAL && signal_claim_answers(wanted, old))
        return 0;
    return ((action_setter *)next_definition(SIGACTION))(number, wanted, old);
}

static sighandler_t set_handler(enum function function, int number, sighandler_t handler)
{
    struct sigaction wanted = {.sa_handler = handler}, old;
    if (number == SAMPLE_SIGNAL && signal_claim_answers(&wanted, &old))
        return old.sa_handler;
    return ((handler_setter *)next_definition(function))(number, handler);
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    return set_handler(SIGNAL, number, handler);
}

/* What signal() becomes in a program compiled as strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_handler(SYSV_SIGNAL, number, handler);
}

EXPORTED int dlclose(void *library)
{
    int result = ((int (*)(void *))next_definition(DLCLOSE))(library);
    unloading_reserve_addresses();
    return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
