#include "common/sources/samples/signal_mask.h"

#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/sources/samples/sampled_threads.h"
#include "common/sources/samples/signal_claim.h"

#include <string.h>

/* Keeps the signal's sender and target. rt_sigqueueinfo signals the whole process, and allows any
 * sender if it is given the caller's own thread id. */
static void send_again(siginfo_t *signal)
{
    long thread = syscall(SYS_gettid);
    if (signal->si_code == SI_TKILL)
        syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, SAMPLE_SIGNAL, signal);
    else
        syscall(SYS_rt_sigqueueinfo, thread, SAMPLE_SIGNAL, signal);
}

/* The signal must be blocked. */
static void suspend_sampling(void *unused)
{
    (void)unused;
    sampled_thread_note_blocked(true);
    /* Pending samples are dropped. Others' signals are kept: one for the thread, one for the
     * process. */
    siginfo_t others[2], signal;
    size_t count = 0;
    while (count < COUNT_OF(others) &&
           syscall(SYS_rt_sigtimedwait, &(uint64_t){SAMPLE_BIT}, &signal, &(struct timespec){0},
                   sizeof(uint64_t)) > 0)
        if (!triggers_raised(&signal))
            others[count++] = signal;
    while (count > 0)
        send_again(&others[--count]);
}

static void resume_sampling(void *unused)
{
    (void)unused;
    sampled_thread_note_blocked(false);
}

/* Comes before the mask changes, so that no handler finds the signal blocked with one pending. */
static void follow_change(uint64_t before, uint64_t after)
{
    const struct sampler *sampler = sampler_of_this_thread();
    if (sampler && after & ~before & SAMPLE_BIT)
        alternate_stack_run(suspend_sampling, NULL);
    else if (sampler && sampler->is_blocked && !(after & SAMPLE_BIT))
        alternate_stack_run(resume_sampling, NULL);
}

bool signal_mask_matters(int how, const sigset_t *wanted, const sigset_t *old)
{
    if (!signal_claim_was_made() || surroundings_depth ||
        (wanted && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK))
        return false;
    return old || mask_is_literal || (this_sampler && this_sampler->is_blocked) ||
           (wanted && signals_word(wanted) & (SAMPLE_BIT | WHOLESALE_BIT));
}

static uint64_t apply(int how, uint64_t mask, uint64_t signals)
{
    if (how == SIG_SETMASK)
        return signals;
    return how == SIG_BLOCK ? mask | signals : mask & ~signals;
}

int signal_mask_answer(int how, const sigset_t *wanted, sigset_t *old)
{
    uint64_t before = signals_mask(SIG_BLOCK, 0), seen = visible_mask_from_kernel(before);
    uint64_t after = wanted ? apply(how, seen, signals_word(wanted) & ALL_SIGNALS) : before;
    if (wanted && signal_claim_is_of_this_process()) {
        after = visible_mask_to_kernel(after);
        follow_change(before, after);
    }
    if (old)
        memcpy(old, &seen, sizeof seen);
    if (wanted)
        signals_mask(SIG_SETMASK, after);
    return 0;
}

bool signal_mask_reveal(void)
{
    if (!signal_claim_was_made() || surroundings_depth)
        return false;
    uint64_t before = signals_mask(SIG_BLOCK, 0), seen = visible_mask_from_kernel(before);
    if (seen == before)
        return false;
    if (signal_claim_is_of_this_process())
        follow_change(before, seen);
    signals_mask(SIG_SETMASK, seen);
    return true;
}

void signal_mask_conceal(void)
{
    if (!signal_claim_is_of_this_process())
        return;
    uint64_t seen = signals_mask(SIG_BLOCK, 0), after = visible_mask_to_kernel(seen);
    follow_change(seen, after);
    signals_mask(SIG_SETMASK, after);
}

bool signal_mask_defer(siginfo_t *signal, ucontext_t *context)
{
    /* If the kernel has it blocked, then a call such as sigsuspend() has let it in. */
    uint64_t kernels = signals_word(&context->uc_sigmask);
    if (visible_mask_from_kernel(kernels) == kernels)
        return false;
    sigaddset(&context->uc_sigmask, SAMPLE_SIGNAL);
    alternate_stack_run(suspend_sampling, NULL);
    send_again(signal);
    return true;
}
