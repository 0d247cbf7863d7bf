#include "common/sources/samples/signal_claim.h"

#include "common/base/unwrapped.h"
#include "common/core/kernel/scheduler.h"
#include "common/sources/samples/signal_forward.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

DEFINE_UNWRAPPED(sigaction)

FAST_THREAD_LOCAL bool mask_is_literal;

static struct {
    _Atomic pid_t holder; /* 0 while calls of sigaction() go to the kernel */
    _Atomic pid_t maker;
    signal_filter *filter;
    _Atomic pid_t locker; /* a process, as the child of a fork may find it locked by its parent */
    struct sigaction programs;
} claim;

struct lock {
    uint64_t blocked;
    int error_number;
};

static struct lock lock(void)
{
    struct lock held = {signals_mask(SIG_BLOCK, ALL_SIGNALS), errno};
    for (pid_t process = getpid(); atomic_exchange(&claim.locker, process) == process;)
        scheduler_pause(10000);
    return held;
}

static void unlock(struct lock held)
{
    claim.locker = 0;
    signals_mask(SIG_SETMASK, held.blocked);
    errno = held.error_number;
}

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void handle_signal(int number, siginfo_t *signal, void *context)
{
    (void)number;
    if (!claim.filter(signal, context))
        return;
    struct lock held = lock();
    struct sigaction action = claim.programs;
    if (is_handler(&action) && (unsigned)action.sa_flags & SA_RESETHAND)
        claim.programs.sa_handler = SIG_DFL;
    unlock(held);
    if (is_handler(&action))
        signal_forward(&action, &THIS_DELIVERY(signal, context));
}

/* Samples interrupt no system call, so the program may say whether one is restarted. */
static bool install_ours(void)
{
    bool restarts = !is_handler(&claim.programs) || claim.programs.sa_flags & SA_RESTART;
    struct sigaction ours = {.sa_sigaction = handle_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | (restarts ? SA_RESTART : 0)};
    sigfillset(&ours.sa_mask);
    return unwrapped_sigaction()(SAMPLE_SIGNAL, &ours, NULL) == 0;
}

bool signal_claim(signal_filter *filter)
{
    struct lock held = lock();
    claim.filter = filter;
    bool has_worked =
        unwrapped_sigaction()(SAMPLE_SIGNAL, NULL, &claim.programs) == 0 && install_ours();
    if (has_worked)
        claim.maker = claim.holder = getpid();
    unlock(held);
    return has_worked;
}

void signal_claim_forget(void)
{
    if (atomic_exchange(&claim.holder, 0))
        unwrapped_sigaction()(SAMPLE_SIGNAL, &claim.programs, NULL);
}

void signal_claim_release(void)
{
    struct lock held = lock();
    /* Setting an action that ignores the signal also discards those that are pending. */
    if (!is_handler(&claim.programs))
        signal_claim_forget();
    unlock(held);
}

bool signal_claim_answers(const struct sigaction *wanted, struct sigaction *old)
{
    if (claim.holder != getpid())
        return false;
    struct sigaction copy = wanted ? *wanted : (struct sigaction){0};
    struct lock held = lock();
    struct sigaction before = claim.programs;
    bool is_held = claim.holder;
    if (is_held && wanted) {
        claim.programs = copy;
        install_ours();
    }
    unlock(held);
    if (is_held && old)
        *old = before;
    return is_held;
}

bool signal_claim_was_made(void)
{
    return claim.maker != 0;
}

bool signal_claim_is_of_this_process(void)
{
    return claim.maker == getpid();
}

uint64_t visible_mask_from_kernel(uint64_t kernels)
{
    return kernels & WHOLESALE_BIT && !mask_is_literal ? kernels | SAMPLE_BIT : kernels;
}

uint64_t visible_mask_to_kernel(uint64_t seen)
{
    mask_is_literal = (seen & (WHOLESALE_BIT | SAMPLE_BIT)) == WHOLESALE_BIT;
    return seen & WHOLESALE_BIT && claim.holder ? seen & ~SAMPLE_BIT : seen;
}
