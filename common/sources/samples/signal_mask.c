#include "common/sources/samples/signal_mask.h"

#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/sources/samples/sampled_threads.h"
#include "common/sources/samples/sent_signal.h"
#include "common/sources/samples/signal_claim.h"

#include <string.h>

/* Keeps the signal's sender and target. rt_sigqueueinfo signals the whole process, and allows any
 * sender if it is given the caller's own thread id. */
static void send_again(siginfo_t *signal)
{
    if (signal->si_code == SI_TKILL)
        signal_send_to_self(signal);
    else
        syscall(SYS_rt_sigqueueinfo, syscall(SYS_gettid), SAMPLE_SIGNAL, signal);
}

static void stop_samples(void)
{
    sampled_thread_note_blocked(true);
    /* Pending samples are dropped. Others' signals are kept: one for the thread, one for the
     * process. */
    siginfo_t others[2], signal;
    size_t count = 0;
    while (count < COUNT_OF(others) && signal_take_pending(&signal))
        if (!triggers_raised(&signal))
            others[count++] = signal;
    while (count > 0)
        send_again(&others[--count]);
}

static void suspend_sampling(void *unused)
{
    (void)unused;
    uint64_t blocked = signals_mask(SIG_BLOCK, ALL_SIGNALS);
    struct sampler *sampler = sampler_of_this_thread();
    if (sampler)
        sent_signal_settle(sampler, stop_samples);
    signals_mask(SIG_SETMASK, blocked);
}

static void forget_sent_signal(void *sampler)
{
    uint64_t blocked = signals_mask(SIG_BLOCK, ALL_SIGNALS);
    sent_signal_forget(sampler);
    signals_mask(SIG_SETMASK, blocked);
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
    return old || mask_is_literal ||
           (this_sampler && (this_sampler->is_blocked || this_sampler->sent.awaited_by)) ||
           (wanted && signals_word(wanted) & (SAMPLE_BIT | WHOLESALE_BIT));
}

static uint64_t apply(int how, uint64_t mask, uint64_t signals)
{
    if (how == SIG_SETMASK)
        return signals;
    return how == SIG_BLOCK ? mask | signals : mask & ~signals;
}

/* ThreadSanitizer does so while it runs the handlers that it has put off. One more signal would
 * make it forget the mask that it is to put back. libc's sigfillset() leaves two bits clear. */
static bool tool_blocks_all(int how, const sigset_t *wanted)
{
    return how == SIG_SETMASK && signals_word(wanted) == UINT64_MAX &&
           signal_claim_is_behind_tool();
}

int signal_mask_answer(int how, const sigset_t *wanted, sigset_t *old)
{
    uint64_t before = signals_mask(SIG_BLOCK, 0), seen = visible_mask_from_kernel(before);
    uint64_t after = wanted ? apply(how, seen, signals_word(wanted) & ALL_SIGNALS) : before;
    if (wanted && !tool_blocks_all(how, wanted) && signal_claim_is_of_this_process()) {
        if (seen != before && this_sampler && this_sampler->sent.awaited_by)
            alternate_stack_run(forget_sent_signal, this_sampler);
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

bool signal_mask_hides_signal(const ucontext_t *context)
{
    /* If the kernel has it blocked, then a call such as sigsuspend() has let it in. */
    uint64_t kernels = signals_word(&context->uc_sigmask);
    return visible_mask_from_kernel(kernels) != kernels;
}

bool signal_mask_defer(siginfo_t *signal, ucontext_t *context)
{
    if (!signal_mask_hides_signal(context)) {
        /* The return of a handler may have undone an earlier deferral. */
        uint64_t kernels = signals_word(&context->uc_sigmask);
        if (signal_claim_is_of_this_process())
            follow_change(kernels, kernels);
        return false;
    }
    sigaddset(&context->uc_sigmask, SAMPLE_SIGNAL);
    if (signal_claim_is_of_this_process())
        alternate_stack_run(suspend_sampling, NULL);
    send_again(signal);
    return true;
}
