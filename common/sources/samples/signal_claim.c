#include "common/sources/samples/signal_claim.h"

#include "common/base/unwrapped.h"

#include <stdatomic.h>
#include <unistd.h>

DEFINE_UNWRAPPED(sigaction)

FAST_THREAD_LOCAL bool mask_is_literal;

static struct {
    _Atomic pid_t holder; /* 0 while calls of sigaction() go to the kernel */
    _Atomic pid_t maker;
    atomic_bool lost;
    void (*on_loss)(void);
    struct sigaction programs;
} claim;

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

bool signal_claim(void (*handler)(int, siginfo_t *, void *), void (*on_loss)(void))
{
    struct sigaction ours = {.sa_sigaction = handler,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&ours.sa_mask);
    if (unwrapped_sigaction()(SAMPLE_SIGNAL, NULL, &claim.programs) != 0 ||
        is_handler(&claim.programs) || unwrapped_sigaction()(SAMPLE_SIGNAL, &ours, NULL) != 0)
        return false;
    claim.on_loss = on_loss;
    claim.maker = claim.holder = getpid();
    return true;
}

void signal_claim_release(void)
{
    /* That action ignores the signal, so setting it also discards those that are pending. */
    if (atomic_exchange(&claim.holder, 0))
        unwrapped_sigaction()(SAMPLE_SIGNAL, &claim.programs, NULL);
}

bool signal_claim_was_lost(void)
{
    return claim.lost;
}

bool signal_claim_answers(const struct sigaction *wanted, struct sigaction *old)
{
    if (claim.holder != getpid())
        return false;
    if (wanted && is_handler(wanted)) {
        claim.lost = true;
        claim.on_loss();
        signal_claim_release();
        return false;
    }
    struct sigaction before = claim.programs;
    if (wanted)
        claim.programs = *wanted;
    if (old)
        *old = before;
    return true;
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
